# The heart's built-in cells, apart, so that a tool can link them without the models.
tela_embed(heart_cell_files ${CMAKE_CURRENT_SOURCE_DIR}/heart/cells *.mmt DROP .mmt)
tela_layer(heart_cells SOURCES heart/built_in.c heart_cell_files.c USES tela_equations)

add_executable(heart_write_steps heart/write_steps.c)
target_link_libraries(heart_write_steps PRIVATE tela_heart_cells)
add_custom_command(OUTPUT built_in_steps.h COMMAND heart_write_steps built_in_steps.h
  DEPENDS heart_write_steps VERBATIM)
add_custom_target(heart_write_header DEPENDS built_in_steps.h)
add_library(tela_heart_steps INTERFACE)
target_include_directories(tela_heart_steps INTERFACE ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(tela_heart_steps heart_write_header)

set(wound anatomy.c book.c border.c check.c columns.c fields.c load.c model.c panels.c params.c patterns.c
  pictures.c rates.c results.c save.c scene.c start.c step.c storage.c work.c)
list(APPEND wound cost.c effort.c forecast.c lesions.c sheet.c)
list(TRANSFORM wound PREPEND wound/)

set(lung)
list(APPEND lung params.c simcov_config.c simcov_listing.c simcov_options.c simcov_output.c
  simcov_samples.c)
list(APPEND lung panels.c pictures.c results.c)
list(APPEND lung airway_tree.c airways.c anatomy.c cell_files.c cell_list.c cell_map.c foci.c grid.c
  lobes.c scan.c)
list(APPEND lung accounts.c ahead.c check.c columns.c epoch.c fields.c halos.c infect.c lesions.c
  load.c model.c rates.c save.c scene.c start.c step.c tiling.c)
list(APPEND lung additions.c book.c)
list(APPEND lung cost.c course.c forecast.c ground.c)
list(TRANSFORM lung PREPEND lung/)

set(flow case.c case_drives.c case_lumen.c case_names.c case_scales.c check.c check_places.c fork.c
  model.c params.c waveform.c)
list(APPEND flow drive.c fields.c fit.c ghosts.c halos.c layout.c load.c measure.c probes.c results.c
  save.c shuttle.c solver.c step.c viscosity.c walls.c womersley.c)
list(APPEND flow body.c bulk.c cost.c panels.c scene.c)
list(TRANSFORM flow PREPEND flow/)

set(heart anatomy.c anatomy_box.c anatomy_fibre.c case.c case_fields.c changes.c check.c file_units.c
  idle_keys.c kinds.c params.c places.c stimuli.c survey.c)
list(APPEND heart faults.c fibre.c fields.c load.c lone.c model.c probes.c pulses.c results.c save.c
  scheme.c solver.c step.c tissue.c trial.c)
list(APPEND heart cost.c effort.c panels.c scene.c)
list(TRANSFORM heart PREPEND heart/)

set(tumour advice.c book.c case.c cell_file.c check.c params.c sow.c)
list(APPEND tumour arrange.c model.c rates.c records.c series.c signals.c step.c transport.c)
list(APPEND tumour fields.c panels.c scene.c)
list(APPEND tumour cost.c footprint.c growth.c radial.c radial_species.c)
list(TRANSFORM tumour PREPEND tumour/)

tela_gather_models(list ${TELA_MODELS})

tela_layer(models
  SOURCES added.c defaults.c dense.c fields.c load.c look.c panels.c results.c ${list_SOURCES}
    ${wound} ${lung} ${flow} ${heart} ${tumour}
  SIMD flow/cpu.c heart/cpu_double.c heart/cpu_single.c lung/cpu.c tumour/cpu.c
    tumour/readout_cpu.c wound/cpu.c ${list_SIMD}
  CUDA flow/cuda.cu heart/cuda_double.cu heart/cuda_single.cu lung/cuda.cu tumour/cuda.cu
    tumour/readout_cuda.cu wound/cuda.cu ${list_CUDA}
  USES tela_heart_cells tela_heart_steps tela_rules tela_space tela_formats tela_scenario PkgConfig::JANSSON)
