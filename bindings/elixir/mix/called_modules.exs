# Prints the files of the other modules that those in a folder call or name, for Dialyzer's table.
#
#     elixir mix/called_modules.exs EBIN [DEPENDENCY_EBIN ...]

[own | dependencies] = System.argv()
Enum.each(dependencies, &Code.prepend_path/1)

modules_in = fn
  {:remote, _, {:atom, _, module}, _} -> [module]
  {:remote_type, _, [{:atom, _, module} | _]} -> [module]
  {:function, {:atom, _, module}, _, _} -> [module]
  {:attribute, _, :behaviour, module} -> [module]
  _ -> []
end

walk = fn
  walk, node when is_tuple(node) -> modules_in.(node) ++ walk.(walk, Tuple.to_list(node))
  walk, nodes when is_list(nodes) -> Enum.flat_map(nodes, &walk.(walk, &1))
  _walk, _leaf -> []
end

named_by = fn beams, relevant? ->
  for beam <- beams,
      {:ok, {_, [abstract_code: {_, forms}]}} =
        :beam_lib.chunks(to_charlist(beam), [:abstract_code]),
      module <- walk.(walk, Enum.filter(forms, relevant?)),
      {^module, _code, file} <- [:code.get_object_code(module)],
      uniq: true,
      do: Path.expand(file)
end

direct = named_by.(Path.wildcard(Path.join(own, "*.beam")), fn _form -> true end)

# A dependency's types may be made of other modules' types.
through_types =
  direct
  |> Enum.filter(
    &String.starts_with?(&1, Enum.map(dependencies, fn path -> Path.expand(path) end))
  )
  |> named_by.(&match?({:attribute, _, :type, _}, &1))

(direct ++ through_types) |> Enum.uniq() |> Enum.sort() |> Enum.each(&IO.puts/1)
