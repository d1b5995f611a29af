qvr_library(qvr_tool qvrbuild qvr_elab qvr_machine qvr_renderers qvr_cache PkgConfig::YAML)
