"""Problems that the user can put right. Each message names the thing, the cause and the remedy."""

import re


class MouthwrightError(Exception):
    """The root of every error that is shown as a sentence rather than a traceback."""


class AudioError(MouthwrightError):
    """A sound cannot be read."""


class CueFileError(MouthwrightError):
    """A cue file, transcript or pronunciation list cannot be read."""


class TargetError(MouthwrightError):
    """Something in the scene cannot be animated."""


class SettingError(MouthwrightError):
    """A setting is unknown or out of range."""


class FileError(MouthwrightError):
    """A file cannot be opened or written."""


def without_flags(message: str) -> str:
    """For Blender's interface. A message names a setting as it is labelled there, then its (--flag)."""
    return re.sub(r" \(--[a-z][\w -]*\)", "", message)
