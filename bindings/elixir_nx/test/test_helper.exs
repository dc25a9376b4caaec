original = Path.expand("programs_helper.exs", __DIR__)
Code.require_file(original)

original
|> File.read!()
|> String.replace("Test.Original", "Test.Migrated")
|> String.replace("alias Nx.Random, as: Random", "alias Dlrand.Nx, as: Random")
|> Code.compile_string(original)

Code.require_file("calls_helper.exs", __DIR__)

if Code.ensure_loaded?(EXLA) do
  ExUnit.start()
else
  IO.puts("skipped: the tests under EXLA, which is not installed")
  ExUnit.start(exclude: [exla: true])
end
