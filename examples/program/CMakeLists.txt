# A project that uses dlrand: an installed one, or with -DDLRAND_GIT=URL one that it builds itself.
cmake_minimum_required(VERSION 3.21)
project(first C)

if(DLRAND_GIT)
  include(FetchContent)
  FetchContent_Declare(dlrand GIT_REPOSITORY "${DLRAND_GIT}" GIT_TAG "${DLRAND_GIT_TAG}")
  FetchContent_MakeAvailable(dlrand)
else()
  find_package(dlrand 0.1 REQUIRED)
endif()

add_executable(first ../first.c)
target_link_libraries(first PRIVATE dlrand::dlrand)
