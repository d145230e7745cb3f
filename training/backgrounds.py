"""Sounds that are not speech: synthetic noise, hum, knocks, chimes and music, and pieces of recordings."""

import math

import torch
from torch import Tensor

from addon.speech.features import RATE

from .chance import Dice


def unit_level(sound: Tensor) -> Tensor:
    return sound / (sound.square().mean(dim=1, keepdim=True).sqrt() + 1e-9)


def colour(sound: Tensor, dice: Dice, *, slopes: tuple[float, float], ripple: float) -> Tensor:
    """Filter by a random power of the frequency, with random hills and dips."""
    spectrum = torch.fft.rfft(sound)
    bins = spectrum.shape[1]
    hz = dice.steps(bins) * (RATE / 2 / bins) + 40
    hills = dice.curve(14, 1024)[:, (1023 * (hz / (RATE / 2 + 40)).sqrt()).long()]
    gains = (hz / 1000) ** dice.between(*slopes) * (hills * dice.between(0, ripple)).exp()
    return unit_level(torch.fft.irfft(spectrum * gains, sound.shape[1]))


def noise(dice: Dice, length: int) -> Tensor:
    """From hiss to rumble; steady, or swelling like wind and traffic."""
    sound = colour(dice.normal(length), dice, slopes=(-1.3, 0.3), ripple=1.0)
    sound = torch.where(dice.happens(0.25), dice.normal(length), sound)
    return sound * (dice.curve(12, length) * dice.between(0, 1) * dice.happens(0.3)).exp()


def _tone(hz: Tensor, dice: Dice) -> Tensor:
    """An instrument with a random timbre, following (count, length) of pitch."""
    phase = 2 * math.pi * (torch.cumsum(hz.double() / RATE, dim=1) % 1).float()
    slope, evens = dice.between(0.3, 2.5), dice.between(0.1, 1.5).clamp(max=1)
    sound = torch.zeros_like(phase)
    for harmonic in range(1, 21):
        gain = harmonic**-slope * dice.ratio(0.4, 2.5) * (1 if harmonic % 2 else evens)
        sound += gain * torch.sin(harmonic * phase) * (harmonic * hz < RATE / 2)
    return sound


def hum(dice: Dice, length: int) -> Tensor:
    """Mains, motors, sirens and beeps."""
    hz = torch.where(dice.happens(0.5), dice.between(50, 120), dice.ratio(100, 3000))
    hz = hz * (dice.curve(8, length) * 0.3 * dice.happens(0.3)).exp()
    sound = _tone(hz, dice)
    sound = torch.where(dice.happens(0.25), torch.sin(2 * math.pi * hz[:, :1] * _time(dice, length)), sound)
    gate = (dice.curve(16, length) * 30).sigmoid()
    return torch.where(dice.happens(0.3), sound * gate, sound)


def _time(dice: Dice, length: int) -> Tensor:
    return dice.steps(length) / RATE


def _beats(dice: Dice, length: int, beat_s: Tensor) -> tuple[Tensor, Tensor]:
    """For each sample: the number of its beat (below 128), and the seconds since that began."""
    beats = _time(dice, length) / beat_s + dice.between(0, 1)
    return beats.long() % 128, beats % 1 * beat_s


def knocks(dice: Dice, length: int, beat_s: Tensor) -> Tensor:
    """Clicks, steps and drums."""
    beat, since_s = _beats(dice, length, beat_s)
    force = (dice.ratio(0.2, 1, 128) * dice.happens(0.6, 128)).gather(1, beat)
    body = colour(dice.normal(length), dice, slopes=(-1.8, 0.8), ripple=2.0)
    return body * force * torch.exp(-since_s / dice.ratio(0.003, 0.15))


def chimes(dice: Dice, length: int) -> Tensor:
    """Bells, whose partials are not harmonics, and the warbling beeps of machines."""
    beat, since_s = _beats(dice, length, dice.ratio(0.05, 2))
    hz = dice.ratio(200, 2000) * (dice.ratio(0.7, 1.4, 128) ** dice.happens(0.6)).gather(1, beat)
    is_bell = dice.happens(0.5)
    warble = torch.sin(_time(dice, length) * dice.ratio(10, 150)) * dice.ratio(0.005, 0.3)
    hz = hz * (warble * (~is_bell & dice.happens(0.6))).exp()
    turns, decay_s = torch.cumsum(hz.double() / RATE, dim=1), dice.ratio(0.1, 3)
    sound = torch.zeros_like(hz)
    for partial in range(1, 7):
        ratio = partial * torch.where(is_bell, dice.ratio(0.7, 1.4), 1.0)
        gain = dice.gain(-30, 0) * (ratio * hz < RATE / 2) * torch.exp(-since_s * partial**0.5 / decay_s)
        sound += gain * torch.sin(2 * math.pi * (turns * ratio % 1).float())
    return sound


def music(dice: Dice, length: int) -> Tensor:
    """One plucked or bowed part, or up to four in one key, with drums."""
    beat_s, key_hz = dice.ratio(0.12, 0.5), dice.ratio(45, 110)
    sound = unit_level(knocks(dice, length, beat_s)) * dice.gain(-15, 3) * dice.happens(0.5)
    is_band = dice.happens(0.6)
    sound = sound * is_band
    for part, octave in enumerate((2 + dice.happens(0.3), 0, 1, 2)):
        note_s = beat_s * 2 ** dice.below(3)
        beat, since_s = _beats(dice, length, note_s)
        semitones = (dice.below(11, 128) * 12 / 7).round().gather(1, beat)
        wobble = torch.sin(_time(dice, length) * dice.between(25, 45)) * dice.ratio(1e-4, 0.02)
        hz = key_hz * 2 ** (octave + semitones / 12) * (1 + wobble)
        swell = (since_s / dice.ratio(0.002, 0.1)).clamp(max=1)
        release = ((note_s - since_s) / 0.01).clamp(0, 1)
        line = _tone(hz, dice) * swell * release * torch.exp(-since_s / dice.ratio(0.08, 3))
        sound += unit_level(line) * dice.gain(-12, 0) * (dice.happens(0.7) & is_band if part else 1)
    return colour(sound, dice, slopes=(-0.3, 0.4), ripple=0.8)


def backgrounds(count: int, length: int, recorded: Tensor) -> Tensor:
    """About `count` sounds, as (sounds, length) at unit level. The first fifth are noises."""
    few, many = (Dice(max(count // share, 1), recorded.device) for share in (12, 4))
    pieces = Dice(max(count // 3, 1), recorded.device)
    kinds = (
        noise(many, length),
        music(many, length),
        recorded.unfold(0, length, 1)[pieces.below(len(recorded) - length)[:, 0]].float(),
        hum(few, length),
        chimes(few, length),
        knocks(few, length, few.ratio(0.08, 2)),
    )
    return unit_level(torch.cat(kinds))
