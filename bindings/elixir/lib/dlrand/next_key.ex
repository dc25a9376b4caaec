defmodule Dlrand.NextKey do
  @moduledoc false
  # Nx.Random's convention, in which a draw also returns the key to go on with. It is here, and not
  # in dlrand_nx, so that the outputs recorded from Nx test it wherever Nx is absent.

  @selections [:permutation, :shuffle, :choice]

  @doc "Whether the draw is from child 1 of a split in two, whose child 0 is the next key."
  @spec splits_first?(atom, atom) :: boolean
  def splits_first?(op, generator), do: not (generator == :nx and op in @selections)

  @doc """
  Nx's selections take the key whole, and all else draws from its child 1.

  `halves` splits a key in two, under the options that it is given, and `draw` draws from one.
  """
  @spec draw(atom, atom, key, keyword, (key, keyword -> {key, key}), (key -> value)) ::
          {value, key}
        when key: var, value: var
  def draw(op, :nx, key, opts, halves, draw) when op in @selections do
    values = draw.(key)
    rounds = 1..splits(op, opts)//1
    {values, Enum.reduce(rounds, key, fn _, key -> key |> halves.(replay: true) |> elem(0) end)}
  end

  def draw(_op, _generator, key, opts, halves, draw) do
    {next, own} = halves.(key, Keyword.take(opts, [:replay]))
    {draw.(own), next}
  end

  defp splits(:permutation, opts), do: sorting_rounds(opts[:n])

  defp splits(:choice, opts),
    do: if(opts[:replace] == false and !opts[:p], do: sorting_rounds(opts[:n]), else: 1)

  defp splits(:shuffle, opts) do
    extents = Tuple.to_list(opts[:x].shape)

    if opts[:independent],
      do: extents |> Enum.product() |> sorting_rounds(),
      else: extents |> Enum.at(opts[:axis] || 0) |> sorting_rounds()
  end

  # As in the specification of the nx stream.
  defp sorting_rounds(size), do: Enum.count([1, 1625, 2_642_246], &(size > &1))
end
