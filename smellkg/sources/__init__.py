"""From what a user names, be it a file, a folder or a URL, to texts and pictures to analyse."""

from smellkg.sources.documents import read_documents
from smellkg.sources.downloads import download
from smellkg.sources.gathering import gather
from smellkg.sources.source import Document, Source

__all__ = ["Document", "Source", "download", "gather", "read_documents"]
