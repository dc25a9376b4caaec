defmodule Dlrand.Nx.Bounds do
  @moduledoc false
  # For an nx key, Nx rounds the parameters before the library sees them. These keep Nx.Random's
  # numbers through that, and the library's checks.

  alias Dlrand.NxTensor
  alias Nx.Defn.Expr

  @doc "Raises what a draw would for parameters that are all numbers."
  @spec check!(atom, keyword, keyword) :: term
  def check!(op, params, opts) do
    if opts[:check] != false and Enum.all?(Keyword.values(params), &is_number/1) do
      nothing = [shape: {0}, dtype: NxTensor.dtype!(opts[:type]), replay: true]
      Dlrand.draw(op, Dlrand.Key.zero(:nx), nothing ++ params)
    end
  end

  @doc "As `Nx.as_type/2` on the binary backend, which truncates to bfloat16 where XLA rounds."
  @spec narrow(Nx.Tensor.t() | number, Nx.Type.t()) :: Nx.Tensor.t()
  def narrow(%Nx.Tensor{type: from} = value, {:bf, 16} = type) when from != type do
    if constant(value) do
      Nx.as_type(value, type)
    else
      bits = value |> Nx.as_type(:f32) |> Nx.bitcast(:u32)
      bits |> Nx.right_shift(16) |> Nx.as_type(:u16) |> Nx.bitcast(type)
    end
  end

  def narrow(value, type), do: Nx.as_type(value, type)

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

  @doc """
  Inside defn, Nx subtracts constants before it rounds them. This is a `high` that gives that span,
  or nil if none does.
  """
  @spec uniform_high(Nx.Tensor.t(), Nx.Tensor.t()) :: Nx.Tensor.t() | nil
  def uniform_high(low, high) do
    if constant(low) && constant(high) do
      rounded = &Nx.tensor(constant(&1), type: low.type, backend: Nx.BinaryBackend)
      span = rounded.(Nx.subtract(high, low))
      candidates = [rounded.(high), Nx.add(rounded.(low), span)]
      Enum.find(candidates, &(Nx.subtract(&1, rounded.(low)) == span))
    else
      high
    end
  end

  @doc "The bound's value, if it is one number that is known now."
  @spec number(Nx.Tensor.t() | number) :: term
  def number(%Nx.Tensor{data: %Expr{}} = bound), do: constant(bound)

  def number(%Nx.Tensor{} = bound),
    do: if(Nx.flat_size(bound) == 1, do: hd(Nx.to_flat_list(bound)))

  def number(bound), do: bound

  defp constant(%Nx.Tensor{data: %Expr{op: :constant, args: [value]}}), do: value
  defp constant(_tensor), do: nil
end
