# So that a result of Dlrand can be given to Nx.to_tensor/1, or to a defn.
defimpl Nx.LazyContainer, for: Dlrand.Tensor do
  @impl true
  def traverse(tensor, acc, fun) do
    template = Nx.template(tensor.shape, Dlrand.NxTensor.type(tensor.dtype))
    fun.(template, fn -> Dlrand.NxTensor.to_nx(tensor) end, acc)
  end
end
