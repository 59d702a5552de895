from django.core.files.uploadedfile import SimpleUploadedFile

REPORT = b"""<testsuite name="tpu" timestamp="2023-03-01T02:00:00">
  <testcase name="TestAccNode"><failure>Error: Quota 'CPUS' exceeded.</failure></testcase>
  <testcase name="TestAccVersions"/>
</testsuite>"""


def report(name="report.xml", contents=REPORT):
    return SimpleUploadedFile(name, contents)


def cut_off_report():
    return report("cut.xml", REPORT[:120])
