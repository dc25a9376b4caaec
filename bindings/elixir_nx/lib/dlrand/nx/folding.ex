defmodule Dlrand.Nx.Folding do
  @moduledoc false
  # Inside defn, Nx computes with constants before it rounds them, and merges those of neighbouring
  # sums and products. So Nx.Random's last bit can depend on how its parameters were written.

  alias Dlrand.Nx.Call
  alias Nx.Defn.Expr

  @doc "A `high` with which dlrand's uniform equals Nx.Random's, or nil if none is known."
  @spec uniform_high(Nx.Tensor.t(), Nx.Tensor.t()) :: Nx.Tensor.t() | nil
  def uniform_high(low, high) do
    cond do
      not Call.traced?(high) -> high
      constant(low) && constant(high) -> with_folded_span(low, high)
      merges?(low, :add) or merges?(Nx.subtract(high, low), :multiply) -> nil
      true -> high
    end
  end

  @doc """
  The values from which Nx's own arithmetic must go on, for a normal to equal Nx.Random's. dlrand
  multiplies by `std` and then by the root of 2, as Nx does unless it can merge the two, or
  vectorized axes keep it from swapping them.
  """
  @spec normal_handover(Nx.Tensor.t(), Nx.Tensor.t(), Nx.Tensor.t()) ::
          :none | :standard_normal | :uniform
  def normal_handover(key, mean, std) do
    cond do
      merges?(std, :multiply) or merges?(mean, :add) -> :uniform
      one?(std) -> :none
      key.vectorized_axes != [] or std.vectorized_axes != [] -> :standard_normal
      constant(std) -> :uniform
      true -> :none
    end
  end

  defp one?(%Nx.Tensor{shape: {}, vectorized_axes: []} = std),
    do: if(Call.traced?(std), do: constant(std), else: Nx.to_number(std)) == 1

  defp one?(_std), do: false

  defp with_folded_span(low, high) do
    rounded = &Nx.tensor(constant(&1), type: low.type, backend: Nx.BinaryBackend)
    span = rounded.(Nx.subtract(high, low))

    Enum.find([rounded.(high), Nx.add(rounded.(low), span)], fn candidate ->
      Nx.subtract(candidate, rounded.(low)) == span
    end)
  end

  defp constant(%Nx.Tensor{data: %Expr{op: :constant, args: [value]}}), do: value
  defp constant(_tensor), do: nil

  defp merges?(%Nx.Tensor{data: %Expr{op: op, args: [first, _]}}, op), do: constant(first) != nil
  defp merges?(_tensor, _op), do: false
end
