from pathlib import Path

from django.db import models


class Note(models.Model):
    title = models.CharField(max_length=60)

    def save(self, **options):
        super().save(**options)
        with Path("saved.log").open("a") as log:  # outlives the copy of the database
            print(self.pk, file=log)
