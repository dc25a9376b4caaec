defmodule Dlrand.Test.NextKey do
  @moduledoc false
  # Dlrand.NextKey for one Dlrand.Key, as dlrand_nx has it for a tensor.

  def draw(op, key, opts) do
    halves = &(&1 |> Dlrand.split(2, &2) |> Enum.to_list() |> List.to_tuple())
    Dlrand.NextKey.draw(op, key.generator, key, opts, halves, &Dlrand.draw(op, &1, opts))
  end
end
