"""A rule for import-linter. Its own `acyclic_siblings` would also forbid two feature folders to use each other."""

from graphlib import CycleError, TopologicalSorter

from grimp import ImportGraph
from importlinter import Contract, ContractCheck
from importlinter.application import output


class NoImportCycles(Contract):
    """No module imports itself through others, not even inside a function or for a type hint."""

    def check(self, graph: ImportGraph, verbose: bool, **options: object) -> ContractCheck:
        imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
        try:
            TopologicalSorter(imports).prepare()
        except CycleError as error:
            return ContractCheck(kept=False, metadata={"cycle": error.args[1][::-1]})
        return ContractCheck(kept=True)

    def render_broken_contract(self, check: ContractCheck) -> None:
        output.print_error(" -> ".join(check.metadata["cycle"]))
