"""The Elixir that repeats the tables, in a form that `mix format` leaves alone."""

import json
import re
from collections.abc import Iterator

from regions import Region, wrap
from slopes import Slope, each_slope
from tables import Op, Tables


def summary(op: Op) -> Iterator[str]:
    yield from (f"defp summary(:{op.name}) do", '  """')
    yield from wrap(op.summary, "  ", width=96)
    yield from ('  """', "end", "")


def formula_call(slope: Slope) -> str:
    return f"{slope.op.name}_by_{slope.param.name}({', '.join(slope.names)})"


def slope_clause(slope: Slope) -> Iterator[str]:
    yield f"defp slope(:{slope.op.name}, :{slope.param.name}, draw) do"
    replaced = ", ".join(f"{name}: {value}" for name, value in slope.replaced.items())
    sources = {"value": "value(draw)", "redrawn": f"redraw(draw, :{slope.redrawn_op}, {replaced})"}
    if slope.expression == "1":
        yield f"  ones(draw.param.(:{slope.param.name}))"
    elif slope.expression in sources:
        yield f"  {sources[slope.expression]}"
    else:
        for name in slope.names:
            yield f"  {name} = {sources.get(name, f'draw.param.(:{name})')}"
        yield f"  {formula_call(slope)}"
    yield from ("end", "")


def slope_formula(slope: Slope) -> Iterator[str]:
    if slope.expression not in ("1", "value", "redrawn"):
        text = slope.expression.format(log="Nx.log", module="Implicit", context="")
        yield f"defnp {formula_call(slope)} do"
        yield "  " + re.sub(r"^(.*)\[(\d)\]$", r"elem(\1, \2)", text)
        yield from ("end", "")


def example(op: Op) -> Iterator[str]:
    params = [each for each in op.params if each.example is not None]
    yield f"def example(:{op.name}) do"
    if any(each.kind.event_rank == 2 for each in params):
        yield "  ["
        for each in params:
            end = "," * (each is not params[-1])
            if each.kind.event_rank == 2:
                rows = ",\n".join(f"      {json.dumps(row)}" for row in each.example)
                yield f"    {each.name}: [\n{rows}\n    ]{end}"
            else:
                yield f"    {each.name}: {json.dumps(each.example)}{end}"
        yield "  ]"
    else:
        yield f"  [{', '.join(f'{each.name}: {json.dumps(each.example)}' for each in params)}]"
    yield from ("end", "")


def regions(tables: Tables) -> Iterator[Region]:
    summaries = [line for op in tables.samplers for line in summary(op)]
    yield Region("bindings/elixir/lib/dlrand/op_docs.ex", "summaries", summaries)
    generators = " ".join(each.name for each in tables.generators)
    yield Region(
        "bindings/elixir/lib/dlrand/key.ex", "generators", [f"@generators ~w({generators})a"]
    )
    examples = [line for op in tables.samplers for line in example(op)]
    yield Region("bindings/elixir/test/support/samples.ex", "examples", examples)
    slopes = list(each_slope(tables))
    lines = [line for write in (slope_clause, slope_formula) for s in slopes for line in write(s)]
    yield Region("bindings/elixir_nx/lib/dlrand/nx/slopes.ex", "slopes", lines)
