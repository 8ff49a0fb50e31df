"""Where the bundled, read-only files are: in a checkout, or inside the installed package."""

from pathlib import Path

_ROOT = Path(__file__).resolve().parents[2]
_INSTALLED = _ROOT / "medley_site" / "_bundled"

BUNDLE_DIR = _INSTALLED if _INSTALLED.is_dir() else _ROOT
DATA_DIR = BUNDLE_DIR / "data"
