"""A quicker way through Numba's compiler. It replaces private parts of Numba, as `kernel_cache.py` does.

Numba turns every helper into machine code, though only its copies inside kernels ever run. It also optimises every
function twice, the first time to remove reference counts, which our kernels do not have.
"""

from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _HelperLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        """Each kernel optimises its own copy."""

    def _finalize_final_module(self) -> None:
        """Load only the variables in which Numba notes each function's environment."""
        names = (variable.name for variable in self._final_module.global_variables if "NumbaEnv" in variable.name)
        stub = llvm.parse_assembly("\n".join(f'@"{name}" = common global ptr null' for name in names))
        self._codegen._add_module(stub)
        self._codegen._engine.finalize_object()
        self._finalized = True


def _compiler_with(library: type[_KernelLibrary]) -> Any:
    class WithLibrary(Compiler):  # type: ignore[misc]
        def compile_extra(self, function: Any) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
            return super().compile_extra(function)

    return WithLibrary


KERNEL_COMPILER, HELPER_COMPILER = _compiler_with(_KernelLibrary), _compiler_with(_HelperLibrary)
