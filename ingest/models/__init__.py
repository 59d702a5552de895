from ingest.models.sources import Source, SourceBuild
from ingest.models.uploads import Upload

__all__ = ["Source", "SourceBuild", "Upload"]
