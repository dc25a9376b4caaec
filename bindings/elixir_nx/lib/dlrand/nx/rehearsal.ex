defmodule Dlrand.Nx.Rehearsal do
  @moduledoc false
  # For an nx key, Nx rounds the parameters before the library sees them, and may finish the draw.
  # These put the library's checks in front of that.

  alias Dlrand.Nx.Host

  @doc "Raises what a draw would for parameters that are all numbers."
  @spec check!(atom, keyword, keyword) :: term
  def check!(op, params, opts) do
    if opts[:check] != false and Enum.all?(Keyword.values(params), &is_number/1) do
      nothing = [shape: {0}, dtype: Host.dtype!(opts[:type]), replay: true]
      Dlrand.draw(op, Dlrand.Key.zero(:nx), nothing ++ params)
    end
  end

  @doc "The rounded `low`, with a NaN, which is refused, wherever rounding made two bounds one."
  @spec unless_collapsed(Nx.Tensor.t(), Nx.Tensor.t(), [Nx.Tensor.t() | number], keyword) ::
          Nx.Tensor.t()
  def unless_collapsed(low, high, [min, max] = given, opts) do
    rounded? = Enum.any?(given, &(not is_number(&1) and &1.type != low.type))

    if rounded? and opts[:check] != false do
      collapsed = Nx.logical_and(Nx.equal(low, high), Nx.not_equal(min, max))
      Nx.select(collapsed, Nx.Constants.nan(low.type), low)
    else
      low
    end
  end
end
