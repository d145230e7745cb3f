"""Records clean speech badly: gaps, rooms, backgrounds, overload and a careless level."""

import math

import torch
from torch import Tensor

from addon.speech.features import HOP, RATE

from .chance import Dice

ROOM_SAMPLES = RATE


def cut_gaps(samples: Tensor, targets: Tensor, dice: Dice) -> tuple[Tensor, Tensor]:
    """Silence parts of some examples and all of a few, as an editor or a noise gate would."""
    frames = targets.shape[1]
    steps = dice.steps(frames)
    start = dice.below(frames * 2 // 3) - 30
    inside = (steps >= start) & (steps < start + dice.ratio(30, 300))
    kept = torch.where(dice.happens(0.5), inside, ~inside) | dice.happens(0.85)
    kept &= dice.happens(0.93)
    gated = dice.happens(0.08) & (targets[..., 0] == 0)
    gains = torch.nn.functional.interpolate((kept & ~gated).float()[:, None], scale_factor=HOP, mode="linear")
    return samples * gains[:, 0], targets * kept[..., None]


def reverberate(samples: Tensor, dice: Dice) -> Tensor:
    """Rooms of 0.1 to 1.1 s whose highs die first, from a close microphone to a far one."""
    seconds = dice.steps(ROOM_SAMPLES) / RATE
    decay_s = dice.between(0.1, 0.7) * torch.where(dice.happens(0.15), 1.6, 1.0)
    hiss = dice.normal(ROOM_SAMPLES)
    echoes = dice.happens(0.003, ROOM_SAMPLES) * (seconds < 0.08) * dice.between(0, 20)
    hiss = hiss * (1 + echoes * dice.happens(0.5))
    lows = (hiss.roll(1, 1) + 2 * hiss + hiss.roll(-1, 1)) / 4
    damping = dice.between(0.7, 2.2).clamp(min=1)
    fall = -6.9 * seconds / decay_s
    tail = lows * fall.exp() + (hiss - lows) * (fall * damping).exp()
    tail = tail * (seconds >= dice.between(-0.01, 0.02))
    room = tail / tail.norm(dim=1, keepdim=True) * dice.gain(-12, 16)
    room[:, 0] = 1
    room = room / room.norm(dim=1, keepdim=True)
    size = 1 << (samples.shape[1] + ROOM_SAMPLES).bit_length()
    wet: Tensor = torch.fft.irfft(torch.fft.rfft(samples, size) * torch.fft.rfft(room, size), size)
    return wet[:, : samples.shape[1]]


def record(speech: Tensor, bank: Tensor, dice: Dice, indoor_share: float) -> Tensor:
    """speech: (count, samples) at about unit level. bank: from `backgrounds`, noises first."""
    length = speech.shape[1]
    swelling = speech * (dice.curve(10, length) * dice.between(-0.5, 0.8).clamp(min=0)).exp()
    indoors = math.ceil(dice.count * indoor_share)
    sound = torch.cat([reverberate(swelling[:indoors], Dice(indoors, dice.device)), swelling[indoors:]])
    behind = bank[dice.below(len(bank))[:, 0]]
    crowd = sum(speech.roll((3 * n, 7919 * n), (0, 1)) for n in range(1, 6)) / 5**0.5
    is_empty = speech.abs().amax(1, keepdim=True) == 0
    sound = sound + behind * dice.gain(-32, -3) * (dice.happens(0.5) | is_empty & dice.happens(0.7))
    # Other voices go only behind speech: alone, they would be speech to follow.
    throughout = (speech.unflatten(1, (12, -1)).abs().amax(2) > 0).all(1, keepdim=True)
    sound = sound + crowd * dice.gain(-30, -10) * (dice.happens(0.08) & throughout)
    noise_gain = torch.where(dice.happens(0.3), dice.gain(-28, -8), dice.gain(-65, -28))
    sound = sound + bank[dice.below(len(bank) // 5)[:, 0]] * noise_gain * dice.happens(0.55)
    limit = dice.ratio(0.7, 5)
    sound = torch.where(dice.happens(0.05), torch.clamp(sound, -limit, limit), sound)
    sound = torch.where(dice.happens(0.05), sound / (1 + sound.abs() / limit), sound)
    sound = sound * dice.gain(-64, -12)
    return torch.where(dice.happens(0.6), (sound * 32768).round() / 32768, sound)
