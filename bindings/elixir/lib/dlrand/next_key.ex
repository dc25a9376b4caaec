defmodule Dlrand.NextKey do
  @moduledoc false
  # Nx.Random's convention, in which a draw also returns the key to go on with. It is here, and not
  # in dlrand_nx, so that the outputs recorded from Nx test it wherever Nx is absent.

  alias Dlrand.{Key, Shape, Tensor}

  @doc "As `Dlrand.draw/3`. Nx's selections take the key whole; all else draws from its child 1."
  @spec draw(atom, Key.t(), keyword) :: {Tensor.t(), Key.t()}
  def draw(op, %Key{generator: :nx} = key, opts) when op in [:permutation, :shuffle, :choice] do
    values = Dlrand.draw(op, key, opts)
    rounds = 1..splits(op, Key.shape(key), opts)//1
    {values, Enum.reduce(rounds, key, fn _, key -> key |> halves(replay: true) |> elem(0) end)}
  end

  def draw(op, key, opts) do
    {next, own} = halves(key, Keyword.take(opts, [:replay]))
    {Dlrand.draw(op, own, opts), next}
  end

  defp splits(:permutation, _batch, opts), do: sorting_rounds(opts[:n])

  defp splits(:choice, _batch, opts),
    do: if(opts[:replace] == false and !opts[:p], do: sorting_rounds(opts[:n]), else: 1)

  defp splits(:shuffle, batch, opts) do
    extents = Tuple.to_list(opts[:x].shape)

    if opts[:independent],
      do: extents |> Enum.drop(tuple_size(batch)) |> Enum.product() |> sorting_rounds(),
      else: extents |> Enum.at(opts[:axis] || 0) |> sorting_rounds()
  end

  # As in the specification of the nx stream.
  defp sorting_rounds(size), do: Enum.count([1, 1625, 2_642_246], &(size > &1))

  defp halves(%Key{words: words} = key, opts) do
    bytes = Shape.last(words.shape) * div(Dlrand.Element.bits!(words.dtype), 8)
    children = Dlrand.split(key, 2, opts).words.data

    first =
      for <<child::binary-size(bytes), _::binary-size(bytes) <- children>>, into: "", do: child

    second =
      for <<_::binary-size(bytes), child::binary-size(bytes) <- children>>, into: "", do: child

    {put_in(key.words.data, first), put_in(key.words.data, second)}
  end
end
