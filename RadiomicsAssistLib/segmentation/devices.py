"""Running a network on the GPU while its memory lasts, and else on the CPU."""

from collections.abc import Callable
from copy import deepcopy

import torch

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.segmentation.lean_blocks import lean

Network = Callable[[torch.Tensor], torch.Tensor]


class Predictor:
    """Maps a batch of windows to logits, both on the CPU. Each job makes its own, and so tries the GPU afresh."""

    def __init__(self, network: torch.nn.Module, report: Callable[[str], None]) -> None:
        self._network, self._report = network, report
        self._on_cpu = lean(network)
        self._use_gpu = torch.cuda.is_available()
        self._on_gpu: Network | None = None

    @torch.inference_mode()
    def __call__(self, windows: torch.Tensor) -> torch.Tensor:
        windows = windows.contiguous(memory_format=torch.channels_last_3d)
        logits = self._try_gpu(windows) if self._use_gpu else None
        try:
            logits = self._on_cpu(windows) if logits is None else logits
        except (RuntimeError, IndexError) as error:
            raise Refusal(
                f"The network failed ({_cause(error)}). Free some memory, or choose another segmenter."
            ) from None
        if not logits.sum().isfinite():
            raise Refusal("The network's output is not a number. Check that the image is of the kind it was made for.")
        return logits

    def _try_gpu(self, windows: torch.Tensor) -> torch.Tensor | None:
        try:
            self._on_gpu = self._on_gpu or on_gpu(self._network)
            return self._on_gpu(windows)
        except RuntimeError as error:
            # cuDNN and cuBLAS report a lack of memory as plain errors of their own.
            self._report(f"The GPU failed, so the CPU takes over: {_cause(error)}")
        self._use_gpu, self._on_gpu = False, None
        torch.cuda.empty_cache()
        return None


def on_gpu(network: torch.nn.Module) -> Network:
    copy = deepcopy(network).cuda()

    def run(windows: torch.Tensor) -> torch.Tensor:
        with torch.autocast("cuda"):
            logits: torch.Tensor = copy(windows.cuda())
        return logits.cpu().float()

    return run


def _cause(error: Exception) -> str:
    return str(error).partition("\n")[0][:200]
