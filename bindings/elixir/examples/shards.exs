# Many processes each fill one tile of a matrix, and together get the values of one whole draw.
#
#     mix run examples/shards.exs

{rows, columns} = {1024, 1536}
{tile_rows, tile_columns} = {256, 384}
key = Dlrand.fold_in(Dlrand.key(42), "encoder.weight")

offsets =
  for row <- 0..(rows - 1)//tile_rows, column <- 0..(columns - 1)//tile_columns, do: {row, column}

# A key is a plain term, so these could as well be on other nodes.
tiles =
  offsets
  |> Task.async_stream(fn offset ->
    shard = [global_shape: {rows, columns}, offset: offset]
    Dlrand.normal(key, {tile_rows, tile_columns}, [std: 0.02] ++ shard)
  end)
  |> Enum.map(fn {:ok, tile} -> tile.data end)

line_bytes = tile_columns * 4

joined =
  for band <- Enum.chunk_every(tiles, div(columns, tile_columns)),
      line <- 0..(tile_rows - 1),
      tile <- band,
      into: <<>>,
      do: binary_part(tile, line * line_bytes, line_bytes)

whole = Dlrand.normal(key, {rows, columns}, std: 0.02)
joined == whole.data || raise "the tiles differ from the whole"

IO.puts(
  "#{length(tiles)} tiles from #{length(tiles)} processes equal one #{rows} x #{columns} draw"
)
