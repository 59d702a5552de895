from ingest.models.sources import Source, SourceBuild
from ingest.models.uploads import Upload, UploadPart

__all__ = ["Source", "SourceBuild", "Upload", "UploadPart"]
