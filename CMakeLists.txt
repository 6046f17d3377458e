cmake_minimum_required(VERSION 3.16.3...3.19.7 FATAL_ERROR)

project(RadiomicsAssist)

set(EXTENSION_CATEGORY "Quantification")
set(EXTENSION_CONTRIBUTORS "RadiomicsAssist contributors")
set(EXTENSION_DESCRIPTION "Outline a lesion and see a calibrated probability, and the reasons for it, in the viewer. Build such models from your own cases and test them in reader studies; for research use only.")
set(EXTENSION_DEPENDS "NA")
# BLANK until the project has a public address: its README, and the raw URLs of Resources/Icons/RadiomicsAssist.png and
# docs/images/phantom-in-slicer.png. RadiomicsAssist.json needs the address too.
set(EXTENSION_HOMEPAGE "")
set(EXTENSION_ICONURL "")
set(EXTENSION_SCREENSHOTURLS "")
set(EXTENSION_LICENSE_FILE "${CMAKE_CURRENT_SOURCE_DIR}/LICENSE.txt")
set(EXTENSION_README_FILE "${CMAKE_CURRENT_SOURCE_DIR}/README.md")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

add_subdirectory(RadiomicsAssist)

# The engine and the resources go beside the module. Files are globbed, so that a new one cannot be left out.
file(GLOB_RECURSE engine_scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" RadiomicsAssistLib/*.py)
file(GLOB_RECURSE resources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" RadiomicsAssistLib/* Resources/* seeds/*)
list(FILTER resources EXCLUDE REGEX "\\.py$|__pycache__")
ctkMacroCompilePythonScript(
  TARGET_NAME RadiomicsAssistEngine
  SCRIPTS "${engine_scripts}"
  RESOURCES "${resources}"
  DESTINATION_DIR "${CMAKE_BINARY_DIR}/${Slicer_QTSCRIPTEDMODULES_LIB_DIR}"
  INSTALL_DIR "${Slicer_INSTALL_QTSCRIPTEDMODULES_LIB_DIR}"
  NO_INSTALL_SUBDIR
  )

# The first-time set-up reads the engine's requirements from pyproject.toml.
install(FILES pyproject.toml LICENSE.txt
  DESTINATION "${Slicer_INSTALL_QTSCRIPTEDMODULES_LIB_DIR}/RadiomicsAssistLib" COMPONENT RuntimeLibraries)
configure_file(pyproject.toml "${CMAKE_BINARY_DIR}/${Slicer_QTSCRIPTEDMODULES_LIB_DIR}/RadiomicsAssistLib/pyproject.toml" COPYONLY)

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})
