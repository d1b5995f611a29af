include(embed.cmake)

qvr_library(qvr_renderers renderers qvr_ir)

# Preludes, probes and checkers that are written in a target's own language.
file(GLOB_RECURSE foreign_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     *.py *.cpp *.sh *.jl *.js *.wppl *.scm *.church)
qvr_embed(qvr_renderers ${foreign_files})
