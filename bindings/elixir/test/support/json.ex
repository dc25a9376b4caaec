defmodule Dlrand.Test.Json do
  @moduledoc false
  # Enough of JSON for the recorded vectors, which have no escapes. Elixir 1.14 has no parser.

  def decode(text) do
    {value, []} =
      ~r/"[^"]*"|[\[\]{}]|[^\s\[\]{},:"]+/ |> Regex.scan(text) |> Enum.concat() |> value()

    value
  end

  defp value(["[" | tokens]), do: items(tokens, "]", [])

  defp value(["{" | tokens]) do
    {items, rest} = items(tokens, "}", [])
    {items |> Enum.chunk_every(2) |> Map.new(&List.to_tuple/1), rest}
  end

  defp value(["\"" <> text | rest]), do: {String.trim_trailing(text, "\""), rest}
  defp value([word | rest]) when word in ["true", "false"], do: {word == "true", rest}

  defp value([number | rest]) do
    {value, ""} = if number =~ ~r/[.e]/, do: Float.parse(number), else: Integer.parse(number)
    {value, rest}
  end

  defp items([close | rest], close, found), do: {Enum.reverse(found), rest}

  defp items(tokens, close, found) do
    {item, rest} = value(tokens)
    items(rest, close, [item | found])
  end
end
