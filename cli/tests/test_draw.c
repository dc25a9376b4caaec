// dlrand draw. Expected values are the worked examples of docs/spec/streams.md, or the library's.
#include "shell.h"

#include <dlrand.h>
#include <dlrand/ops.h>
#include <dlrand/philox.h>

TEST(text_shows_the_specified_values) {
  expect_output("dlrand draw randint --seed 42 --shape 2,2 high=1000", "643 771\n917 207\n");
  expect_output("dlrand draw randint --seed 42 --shape '()' low=-1000 high=-1 --inclusive",
                "-357\n");
  expect_output("dlrand draw normal --seed 42 --shape 2", "-0.97018975\n0.19401903\n");
  expect_output("dlrand draw bernoulli --seed 42 --shape 1,5 p=0.3", "1 0 0 1 0\n");
  expect_output("dlrand draw uniform --seed 42 --shape 1,4 --dtype bfloat16 low=100 high=101",
                "100.5 100 100.5 100.5\n");
  expect_output("dlrand draw bits --seed 42 --shape 1 --dtype uint64", "11307114055752567099\n");
  expect_output("dlrand draw bits --seed 42 --shape 3,0", "");
}

TEST(every_op_that_the_help_lists_draws) {
  int offered = 0; // Those that need no tensor.
  for (uint32_t code = 1; dlrand_describe_op(code); code++) {
    const dlrand_op_info *op = dlrand_describe_op(code);
    bool needs_tensor = false;
    for (uint32_t i = 0; i < op->param_count; i++)
      needs_tensor |= dlrand_param_kind(op, i)->forms == DLRAND_AS_TENSOR;
    offered += !needs_tensor;
  }
  assert_true(offered >= 28);
  char lines[16];
  (void)snprintf(lines, sizeof lines, "%d\n", offered);
  expect_output("dlrand draw --help | sed -n '/^Ops/,$s/^  \\([^ ]*\\) *[^ ]*/\\1/p' | "
                "sed 's/=[.][.][.]/=1/g; s/seed=1//' | while read -r words; do "
                "dlrand draw $words --seed 1 --shape 1 || echo failed >&2; done | wc -l",
                lines);
}

TEST(a_permutation_has_a_length_and_windows) {
  expect_output("dlrand draw permutation --seed 1 n=5 | sort | xargs", "0 1 2 3 4\n");
  expect_output("dlrand draw choice --seed 1 n=4 replace=False --shape 4 | sort | xargs",
                "0 1 2 3\n");
  expect_output("test \"$(dlrand draw permutation --seed 1 n=100 | tail -3)\" = "
                "\"$(dlrand draw permutation --seed 1 n=100 --shape 3 --offset 97)\" && echo same",
                "same\n");
  expect_output("dlrand draw permutation --seed 1 n=99999 --shape 100000 2>/dev/null | wc -c",
                "0\n");
}

TEST(keys_print_in_a_form_that_reads_back) {
  expect_output("dlrand draw key --seed 42", "philox:000000000000002a:0000000000000000\n");
  expect_output("dlrand draw split --seed 42 --shape 2",
                "philox:77f5493b9ceaf053:5742b3d712bf50ad\n"
                "philox:53ba6cfdfcdb2127:744e06fb838f5a6e\n");
  expect_output("dlrand draw fold_in --key \"$(dlrand draw key --seed 42)\" data=1 --dtype uint32",
                "philox:53ba6cfdfcdb2127:744e06fb838f5a6e\n");
  expect_output("dlrand draw fold_in_string --seed 42 text=encoder.weight",
                "philox:56389b7bb9f17959:dfcf83f561d77d99\n");
}

TEST(arguments_are_read_as_people_type_them) {
  expect_output("dlrand draw key --seed -1 -o=-", "philox:ffffffffffffffff:0000000000000000\n");
  const char *const spellings[] = {
      "--seed 0x2A --shape 2x2 --dtype i32", "--seed=042 --shape='(2, 2)' --dtype Int32",
      "--seed ' 42' --shape '[2,2,]' --dtype s32 --format TEXT --generator philox --backend cpu:0",
      "--key \"$(printf ' PHILOX:000000000000002A:0000000000000000\\r')\" --shape '2 X 2' -o -"};
  for (size_t i = 0; i < COUNT(spellings); i++) {
    char line[256];
    (void)snprintf(line, sizeof line, "dlrand draw randint high=1000 %s", spellings[i]);
    expect_output(line, "643 771\n917 207\n");
  }
}

TEST(wrong_usage_names_the_cause) {
  const char *const cases[][2] = {
      {"", "name an op"},
      {"nromal --seed 1 --shape 2", "no op \"nromal\""},
      {"normal --shape 2", "either --seed N or --key"},
      {"normal --seed 1 --key x --shape 2", "either --seed N or --key"},
      {"normal --seed 1", "--shape"},
      {"categorical --seed 1 --shape 2", "takes the tensor logits"},
      {"choice --seed 1 --shape 2 n=3 p=1", "p is a tensor"},
      {"choice --seed 1 --shape 2 n=3 replace=maybe", "false, true"},
      {"gamma --seed 1 --shape 2", "needs alpha="},
      {"gamma --seed 1 --shape 2 alpha=-1", "alpha is -1"},
      {"poisson --seed 1 --shape 2 rate=250 --dtype u8",
       "would not fit uint8; use a wider dtype. To draw regardless, pass --no-check\n"},
      {"uniform --seed 1 --shape 2 low=1700000001 high=1700000060", "only the value 1700000000"},
      {"truncated_normal --seed 1 --shape 2 mean=10", "outside the default bounds"},
      {"normal --seed 1 --shape 2 --global-shape 4", "needs an --offset"},
      {"fold_in --seed 1 --shape 4 data=1", "one key 4 times"},
      {"normal --seed 1 --shape 0x10", "ambiguous"},
      {"normal --seed 1 --shape '(2, 0X10)'", "ambiguous"},
      {"normal --shape 2 --key \"dlrand.Key('philox:000000000000002a:0000000000000000')\"",
       "inside a call"},
      {"normal --shape 2 --key \"'philox:000000000000002a:0000000000000000'\"", "it is quoted"},
      {"permutation --seed 1 n=5 --shape 6", "at least 6"},
      {"normal --seed --shape 2", "--seed needs a value"},
      {"normal --seed 1 --seed 2 --shape 2", "--seed is given twice"},
      {"normal --see 1 --shape 2", "no option \"--see\""},
      {"normal --shape 2 --seed", "--seed needs a value"},
      {"normal --seed 1 --shape 2 --no-check=1", "--no-check takes no value"},
      {"normal --seed 1 --shape 2 -offset 1", "no option \"-offset\""},
      {"normal --seed 1.5 --shape 2", "\"1.5\""},
      {"normal --seed 18446744073709551616 --shape 2", "2^64 - 1"},
      {"normal --key philox:2a:0 --shape 2", "\"philox:2a:0\" is not a key"},
      {"normal --seed 1 --shape 2,-1", "\"2,-1\""},
      {"normal --seed 1 --shape ''", "write () for rank 0"},
      {"normal --seed 1 --shape 1,000", "never thousands"},
      {"normal --seed 1 --shape 4294967296,4294967296", "overflows"},
      {"normal --seed 1 --shape 2 std=0,5", "std is \"0,5\""},
      {"normal --seed 1 --shape 2 sdt=1", "\"sdt=1\" is not a parameter of normal"},
      {"normal --seed 1 --shape 2 std=-1", "std is -1"},
      {"normal --seed 1 --shape 2 --dtype float", "\"float\""},
      {"normal --seed 1 --shape 2 --dtype int8", "normal writes float16"},
      {"normal --seed 1 --shape 2 --dtype bf16 --format npy", "NumPy has no bfloat16"},
      {"normal --seed 1 --shape 2 --inclusive", "does not apply"},
      {"normal --seed 1 --shape 2 --offset 1", "needs --global-shape"},
      {"normal --seed 1 --shape 2 --global-shape 2,2", "has 1 axes"},
      {"normal --seed 1 --shape 7,8 --global-shape 7,30 --offset 0,23", "lies outside"},
      {"uniform --seed 1 --shape 2 low=nan", "low is nan"},
      {"uniform --seed 1 --shape 0 low=2", "low must not exceed high"},
      {"randint --seed 1 --shape 2", "needs high="}};
  for (size_t i = 0; i < COUNT(cases); i++) {
    char line[256];
    (void)snprintf(line, sizeof line, "dlrand draw %s", cases[i][0]);
    expect(line, 2, cases[i][1]);
  }
  expect("dlrand draw bits --seed 1 --shape 2 --backend nonesuch", 1,
         "no plugin named \"nonesuch\"");
  expect("dlrand draw bits --seed 1 --shape 2 --generator other", 1, "no generator \"other\"");
}

TEST(limits_and_empty_ranges_are_drawn) {
  expect_output("dlrand draw gamma --seed 1 --shape 2 alpha=0", "0\n0\n");
  expect_output("dlrand draw randint --seed 1 --shape 0 high=0", "");
  expect_output(
      "dlrand draw randint --seed 42 --shape 1x1 --global-shape 10x10 --offset 0x1 high=1000",
      "771\n");
  expect_output("dlrand draw geometric --seed 1 --shape 1 p=1e-9 --dtype i8 --no-check", "127\n");
}

static size_t read_file(const char *path, void *bytes, size_t capacity) {
  FILE *file = fopen(path, "rb");
  assert_non_null(file);
  const size_t count = fread(bytes, 1, capacity, file);
  assert_int_equal(fclose(file), 0);
  return count;
}

// The shard is cut into chunks along its middle axis, with a shorter last one.
TEST(chunks_add_up_to_one_call) {
  static uint64_t whole[2][3][200001], streamed[2][3][200002];
  expect_output("dlrand draw normal --seed 7 --shape 2,3,200001 --global-shape 3,5,300000 "
                "--offset 1,1,77 --dtype float64 std=2 --format raw -o pieces",
                "");
  assert_int_equal(read_file("pieces", streamed, sizeof streamed), sizeof whole);
  dlrand_context *context = NULL;
  const dlrand_key key = dlrand_philox_key(7);
  const DLTensor out = dlrand_host_tensor(whole, DLRAND_FLOAT64, 3, (int64_t[]){2, 3, 200001});
  const dlrand_options box = {.size = sizeof box,
                              .global_shape = (int64_t[]){3, 5, 300000},
                              .offset = (int64_t[]){1, 1, 77},
                              .shard_rank = 3};
  assert_int_equal(dlrand_open(NULL, &context, NULL), DLRAND_OK);
  assert_int_equal(dlrand_normal(context, &key, &out, dlrand_real(0), dlrand_real(2), &box, NULL),
                   DLRAND_OK);
  dlrand_close(context);
  assert_int_equal(memcmp(whole, streamed, sizeof whole), 0);
}

TEST(a_device_backend_writes_the_same_bytes) {
  expect_output(
      "set -- draw normal --seed 7 --shape 3,500000 --format raw; dlrand \"$@\" -o host && "
      "dlrand \"$@\" --backend " MOCK_DEVICE " | cmp - host",
      "");
}

TEST(npy_has_its_header) {
  expect_output("dlrand draw bits --seed 42 --shape 2,2 --dtype uint8 -o small.npy", "");
  expect_output(
      "dlrand draw bits --seed 42 --shape 2,2 --dtype uint8 -o W.NPY && cmp W.NPY small.npy", "");
  char file[200] = "";
  assert_int_equal(read_file("small.npy", file, sizeof file), 128 + 4);
  assert_memory_equal(file, "\x93NUMPY\x01\x00\x76\x00", 10);
  assert_contains(file + 10, "{'descr': '|u1', 'fortran_order': False, 'shape': (2,2,)}  ");
  assert_memory_equal(file + 127, "\n\x53\x3b\xad\xd7", 5);
}

// Four petabytes can only start to flow if they are streamed.
TEST(a_closed_pipe_ends_a_huge_draw_quietly) {
  expect_output("dlrand draw randint --seed 42 --shape 1000000000000000 high=1000 | head -n 1",
                "643\n");
}

TEST(a_failure_leaves_no_partial_file) {
  expect_output("mkdir out && echo before > out/kept && chmod 640 out/kept && ln -s kept out/link",
                "");
  expect("dlrand draw normal --seed 1 --shape 4 std=-1 -o out/kept", 2, "std");
  expect("ulimit -f 100; dlrand draw bits --seed 1 --shape 9999999 -o out/kept", 1,
         "cannot write out/kept: File too large");
  expect("timeout -s INT 0.3 dlrand draw normal --seed 1 --shape 99999999999 -o out/new", 124, "");
  expect("dlrand draw bits --seed 1 --shape 4 -o out/none/new", 1, "No such file");
  expect("dlrand draw bits --seed 1 --shape 4 -o out", 1, "Is a directory");
  expect("dlrand draw bits --seed 1 --shape 4 > /dev/full", 1, "No space left");
  expect_output("ls -A out; cat out/kept", "kept\nlink\nbefore\n");
  expect_output("dlrand draw randint --seed 42 --shape 1 high=1000 -o out/link && ls -A out && "
                "stat -c %a out/kept && cat out/kept",
                "kept\nlink\n640\n643\n");
  expect_output("umask 022 && dlrand draw key --seed 1 -o out/new && stat -c %a out/new", "644\n");
}

TEST(a_dangling_link_is_followed) {
  expect_output("mkdir near far && ln -s ../far/hop near/link && ln -s new far/hop && "
                "dlrand draw randint --seed 42 --shape 1 high=1000 -o near/link && "
                "readlink near/link far/hop && cat far/new",
                "../far/hop\nnew\n643\n");
  expect("ln -s loop loop && dlrand draw bits --seed 1 --shape 1 -o loop", 1, "symbolic links");
}

int main(void) {
  return run_defined_tests(enter_scratch_folder, remove_scratch_folder);
}
