"""NVIDIA Audio2Face's blend shape weights: the Omniverse app's JSON, and the CSV of its service's client."""

import numpy as np

from ..motion.arkit import CHANNELS, on_both_sides
from ..motion.samples import Floats, Samples
from . import curves_csv
from .json_text import field
from .source import EXPORT_AGAIN, Source

_COLUMN_PREFIX = "blendshapes"
# The app's own set of 46 poses. These come in pairs, ending in L and R.
_PAIRS = {
    "browLower": "browDown",
    "outerBrowRaiser": "browOuterUp",
    "eyesClose": "eyeBlink",
    "eyesUpperLidRaiser": "eyeWide",
    "squint": "eyeSquint",
    "cheekRaiser": "cheekSquint",
    "noseWrinkler": "noseSneer",
    "dimpler": "mouthDimple",
    "lipCornerPuller": "mouthSmile",
    "lipCornerDepressor": "mouthFrown",
    "lipStretcher": "mouthStretch",
    "upperLipRaiser": "mouthUpperUp",
    "lowerLipDepressor": "mouthLowerDown",
}
_POSES = on_both_sides(
    {pose + side[0]: {name + side: 1.0} for pose, name in _PAIRS.items() for side in ("Left", "Right")}
    | {f"innerBrowRaiser{side}": {"browInnerUp": 0.5} for side in "LR"}
    | {f"cheekPuff{side}": {"cheekPuff": 0.5} for side in "LR"}
    | {
        "eyesLookLeft": {"eyeLookOutLeft": 1.0, "eyeLookInRight": 1.0},
        "eyesLookRight": {"eyeLookInLeft": 1.0, "eyeLookOutRight": 1.0},
        "eyesLookUp": {"eyeLookUp": 1.0},
        "eyesLookDown": {"eyeLookDown": 1.0},
        "jawDrop": {"jawOpen": 1.0},
        "jawDropLipTowards": {"mouthClose": 1.0},
        "jawThrust": {"jawForward": 1.0},
        "jawSlideLeft": {"jawLeft": 1.0},
        "jawSlideRight": {"jawRight": 1.0},
        "mouthSlideLeft": {"mouthLeft": 1.0},
        "mouthSlideRight": {"mouthRight": 1.0},
        "chinRaiser": {"mouthShrugLower": 1.0},
        "lipPressor": {"mouthPress": 1.0},
        "pucker": {"mouthPucker": 1.0},
        "funneler": {"mouthFunnel": 1.0},
        "lipSuck": {"mouthRollLower": 1.0, "mouthRollUpper": 1.0},
    }
    | {name: {name: 1.0} for name in CHANNELS}
)
_POSE_NAMED = {name.lower(): pose for name, pose in _POSES.items()}


def is_csv(source: Source) -> bool:
    return curves_csv.has_header(source, "timecode", _COLUMN_PREFIX)


def read_csv(source: Source) -> Samples:
    """Its head angles are left out: the service sets them to 0, and gives them no unit."""
    samples = curves_csv.read_seconds(source, "timecode", prefix=_COLUMN_PREFIX)
    return Samples(samples.times_ms, _as_arkit(samples.channels))


def is_json(source: Source) -> bool:
    return field(source.root, "weightMat", "facsNames") is not None


def read_json(source: Source) -> Samples:
    root = source.root
    names, rows = field(root, "facsNames"), field(root, "weightMat")
    if not isinstance(names, list) or not isinstance(rows, list):
        raise source.error(root, f"'facsNames' and 'weightMat' must both be lists. {EXPORT_AGAIN}")
    weights = np.zeros((len(rows), len(names)))
    for at, row in enumerate(rows):
        if not isinstance(row, list) or len(row) != len(names):
            problem = f"row {at + 1} of 'weightMat' does not have one weight for each of {len(names)} names."
            raise source.error(root, f"{problem} {EXPORT_AGAIN}")
        weights[at] = [source.number(root, weight, "a weight") for weight in row]
    curves_csv.check_weights(source, weights, [root] * len(rows))
    frame_ms = 1000 / _fps(source)
    source.ms(root, float(len(rows)), frame_ms)  # within the limit
    channels: dict[str, Floats] = {}
    unused = []
    for name, column in zip(map(str, names), weights.T, strict=True):
        for channel, gain in _POSE_NAMED.get(name.strip().lower(), {}).items():
            channels[channel] = channels.get(channel, 0) + gain * column
        if name.strip().lower() not in _POSE_NAMED and column.any():
            unused.append(name)
    if not channels:
        problem = "no pose is ARKit's or Audio2Face's own. Export again with one of those two sets."
        raise source.error(root, problem)
    source.warn_of_unused("poses", unused)
    source.counts["frames"] = len(rows)
    return Samples(np.arange(len(rows), dtype=float) * frame_ms, _as_arkit(channels))


def _fps(source: Source) -> float:
    given = field(source.root, "exportFps", "fps")
    if given is None and not source.fps:
        raise source.error(
            source.root, "it gives no frame rate. Import it with its Source Rate (--source-fps)."
        )
    fps = source.number(source.root, source.fps if given is None else given, "a frame rate")
    if not 1 <= fps <= 1000:
        raise source.error(source.root, f"the frame rate cannot be {fps:g}. {EXPORT_AGAIN}")
    return fps


def _as_arkit(channels: dict[str, Floats]) -> dict[str, Floats]:
    """NVIDIA's mouthClose drops the jaw behind the shut lips, where Apple's only shuts them."""
    if "mouthClose" not in channels:
        return channels
    return channels | {"jawOpen": channels.get("jawOpen", 0) + channels["mouthClose"]}
