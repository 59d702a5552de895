from triage.site.cli import main

main()
