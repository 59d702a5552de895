from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tickets", "0001_initial")]

    operations = [
        migrations.RenameField(model_name="verification", old_name="clean", new_name="clean_runs"),
        migrations.RenameField(model_name="verification", old_name="needed", new_name="needed_runs"),
    ]
