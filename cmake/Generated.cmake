# Sources that are made at build time: the schema's C code, grammar tables and the built-in corpus.

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

file(GLOB_RECURSE schema RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS proto/*.proto)
list(TRANSFORM schema REPLACE "(.*)\\.proto" "${generated}/\\1.pb-c.c" OUTPUT_VARIABLE schema_sources)
list(TRANSFORM schema_sources REPLACE "c$" "h" OUTPUT_VARIABLE schema_headers)
add_custom_command(
  OUTPUT ${schema_sources} ${schema_headers}
  COMMAND ${PROTOC} --c_out=${generated} ${schema}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS ${schema}
  VERBATIM)
add_library(spvmorph_schema STATIC ${schema_sources})
target_include_directories(spvmorph_schema SYSTEM PUBLIC ${generated})
target_link_libraries(spvmorph_schema PUBLIC PkgConfig::PROTOBUF_C)

set(GRAMMAR_TABLES ${generated}/grammar_tables.c)
set(grammar ${SPIRV_HEADERS_INCLUDE}/spirv/unified1)
add_custom_command(
  OUTPUT ${GRAMMAR_TABLES}
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/cmake/grammar_tables.py
          ${GRAMMAR_TABLES} ${grammar}
  DEPENDS cmake/grammar_tables.py ${grammar}/spirv.core.grammar.json
  VERBATIM)

set(EMBEDDED_CORPUS ${generated}/embedded_corpus.c)
add_custom_command(
  OUTPUT ${EMBEDDED_CORPUS}
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/cmake/embed_corpus.py
          ${EMBEDDED_CORPUS} ${SPVMORPH_CORPUS_FILES}
  DEPENDS cmake/embed_corpus.py ${SPVMORPH_CORPUS_FILES}
  VERBATIM)
