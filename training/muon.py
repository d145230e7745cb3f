"""Muon (Jordan et al., 2024): momentum with its singular values evened out, which learns in fewer steps."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

MOMENTUM = 0.95
# A quintic that carries any singular value in (0, 1] near to 1 in five rounds.
_A, _B, _C = 3.4445, -4.7750, 2.0315


def _orthogonalised(matrices: Tensor) -> Tensor:
    """Of (count, rows, columns)."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT).mT
    result = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-9)).contiguous()
    for _ in range(5):
        gram = result @ result.mT
        result = _A * result + (_B * gram + _C * gram @ gram) @ result
    return result.float()


class Muon:
    def __init__(self, weights: Sequence[Tensor]) -> None:
        by_shape: dict[tuple[int, ...], list[Tensor]] = defaultdict(list)
        for weight in weights:
            by_shape[tuple(weight.shape)].append(weight)
        self.groups = list(by_shape.values())
        self.momenta = [torch.zeros_like(torch.stack(group).flatten(2)) for group in self.groups]

    def step(self, rate: float, decay: float, precision: torch.dtype) -> None:
        with torch.no_grad():
            for group, momentum in zip(self.groups, self.momenta, strict=True):
                gradients = torch.stack([weight.grad for weight in group if weight.grad is not None]).flatten(
                    2
                )
                momentum.lerp_(gradients, 1 - MOMENTUM)
                changes = _orthogonalised(gradients.lerp(momentum, MOMENTUM).to(precision))
                # The size of AdamW's steps, so that one learning rate serves both.
                size = rate * 0.2 * max(changes.shape[1:]) ** 0.5
                for weight, change in zip(group, changes, strict=True):
                    weight.mul_(1 - rate * decay).sub_(change.reshape(weight.shape), alpha=size)
