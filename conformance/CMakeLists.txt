# The reference sees no header but its own, which keeps it apart from the code that it judges.
add_library(dlrand_reference OBJECT
  reference/blocks.c reference/counts.c reference/draws.c reference/events.c reference/fill.c
  reference/fused.c reference/gamma.c reference/inverse.c reference/maths.c reference/ops.c
  reference/rows.c reference/selection.c reference/truncated.c reference/types.c
  reference/values.c)
target_link_libraries(dlrand_reference PRIVATE dlrand_build_options)

set(vectors "${CMAKE_CURRENT_SOURCE_DIR}/vectors/philox.txt")
dlrand_embed(embedded_vectors "${vectors}")
install(FILES "${vectors}" DESTINATION "${CMAKE_INSTALL_DATADIR}/dlrand/vectors")

add_library(dlrand_conformance STATIC
  certify.c
  cases/batch.c cases/carry.c cases/catalogue.c cases/concurrent.c cases/device.c cases/faults.c
  cases/forced.c cases/growth.c cases/host.c cases/known.c cases/large.c cases/layout.c
  cases/modes.c cases/ops.c cases/params.c cases/refusal.c cases/scene.c cases/shard.c
  cases/support.c
  harness/basics.c harness/call.c harness/explain.c harness/modes.c harness/op_table.c
  harness/param_sets.c harness/session.c harness/trial.c
  runner/child.c runner/claims.c runner/report_json.c runner/report_junit.c runner/report_text.c
  runner/results.c runner/supervisor.c runner/worker.c
  vectors/sha256.c vectors/vectors.c embedded_vectors.c
  $<TARGET_OBJECTS:dlrand_reference>)
target_include_directories(dlrand_conformance PUBLIC .)
target_link_libraries(dlrand_conformance
  PUBLIC dlrand_support PRIVATE dlrand_build_options Threads::Threads m)

add_executable(dlrand_freeze_vectors EXCLUDE_FROM_ALL vectors/freeze.c)
target_link_libraries(dlrand_freeze_vectors PRIVATE dlrand_conformance dlrand_build_options)

if(DLRAND_TESTS)
  add_subdirectory(tests)
endif()
