"""A slope is the derivative of an op's value by one parameter, as a Python expression.

Its names are the parameters and `value`. `redraw(scale=1)` is the same draw with those parameters
replaced, and `redraw(normal, mean=0, std=1)` that op's draw from the same key. It may also call
`log`, and the functions for implicit gradients, which Python and Elixir name alike.
"""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from tables import Op, Param, Tables


class Slope(NamedTuple):
    op: Op
    param: Param
    expression: str
    """With `redrawn` for the call of `redraw`, and format fields for a language's own names."""
    names: list[str]
    """Those that the expression reads."""
    redrawn_op: str
    replaced: dict[str, float]


class Rewriter(ast.NodeTransformer):
    def __init__(self, op: Op) -> None:
        self.op = op.name
        self.replaced: dict[str, float] = {}
        self.names: dict[str, None] = {}

    def visit_Name(self, node: ast.Name) -> ast.AST:
        self.names[node.id] = None
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        function = ast.unparse(node.func)
        if function == "redraw":
            self.op = ast.unparse(node.args[0]) if node.args else self.op
            self.replaced = {str(k.arg): float(ast.literal_eval(k.value)) for k in node.keywords}
            return self.visit_Name(ast.Name("redrawn"))
        arguments = ", ".join(ast.unparse(self.visit(each)) for each in node.args)
        opening = "{log}(" if function == "log" else f"{{module}}.{function}({{context}}"
        return ast.Name(f"{opening}{arguments})")


def each_slope(tables: Tables) -> Iterator[Slope]:
    for op in tables.ops:
        for param in op.params:
            if param.slope not in ("", "by hand"):
                rewriter = Rewriter(op)
                text = ast.unparse(rewriter.visit(ast.parse(param.slope, mode="eval")))
                yield Slope(op, param, text, list(rewriter.names), rewriter.op, rewriter.replaced)
