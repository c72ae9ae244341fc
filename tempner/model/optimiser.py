"""Clipped updates of dense weights, and of just those word vectors that a batch used."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

# The function behind `torch.optim.Adam`, whose class spends over a second importing the compiler.
from torch.optim.adam import adam

from tempner.study.recipes import Training


class Optimiser:
    def __init__(self, module: nn.Module, settings: Training) -> None:
        self._settings = settings
        self._weights = dict(module.named_parameters())
        self._moments: dict[str, Tensor] = {}
        """Adam's mean and mean square of each weight's gradient, stacked."""

    @torch.no_grad()
    def step(self, number: int, rate_factor: float = 1, clip_factor: Tensor | float = 1) -> None:
        """Take a phase's nth step, counted from 1, and clear the gradients."""
        settings = self._settings
        gradients, rows = {}, {}
        for name, weight in self._weights.items():
            if weight.grad is not None and weight.grad.is_sparse:
                sparse = weight.grad.coalesce()
                gradients[name], rows[name] = sparse.values(), sparse.indices()[0]
            elif weight.grad is not None:
                gradients[name] = weight.grad
            weight.grad = None
        norm = nn.utils.get_total_norm(gradients.values(), foreach=True)
        limit = settings.clip * clip_factor
        torch._foreach_mul_([*gradients.values()], (limit / (norm + 1e-6)).clamp(max=1))
        for name, gradient in gradients.items():
            rate = settings.encoder_learning_rate if ".encoder." in name else settings.learning_rate
            whole = [self._weights[name], *self._moments_of(name)]
            used = [tensor[rows[name]] for tensor in whole] if name in rows else whole
            self._update(used, gradient, rate * rate_factor, number)
            if name in rows:
                for tensor, part in zip(whole, used, strict=True):
                    tensor[rows[name]] = part

    def state_dict(self) -> dict[str, Tensor]:
        return self._moments

    def load_state_dict(self, tensors: Mapping[str, Tensor]) -> None:
        self._moments = dict(tensors)

    def _moments_of(self, name: str) -> tuple[Tensor, ...]:
        if self._settings.optimizer == "sgd":
            return ()
        if name not in self._moments:
            self._moments[name] = self._weights[name].new_zeros(2, *self._weights[name].shape)
        return self._moments[name].unbind()

    @staticmethod
    def _update(tensors: list[Tensor], gradient: Tensor, rate: float, number: int) -> None:
        weight, *moments = tensors
        if not moments:
            weight.sub_(gradient, alpha=rate)
            return
        adam(
            [weight],
            [gradient.contiguous()],
            moments[:1],
            moments[1:],
            [],
            [torch.full((), number - 1.0, device=weight.device)],
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=rate,
            weight_decay=0,
            eps=1e-8,
            maximize=False,
        )
