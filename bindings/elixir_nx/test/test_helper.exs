original = Path.expand("programs_helper.exs", __DIR__)
Code.require_file(original)

original
|> File.read!()
|> String.replace("Test.Original", "Test.Migrated")
|> String.replace("alias Nx.Random, as: Random", "alias Dlrand.Nx, as: Random")
|> Code.compile_string(original)

ExUnit.start()
