find_package(Threads REQUIRED)

tela_embed(tela_examples ${PROJECT_SOURCE_DIR}/examples */*.yaml DROP .yaml)

tela_layer(run
  SOURCES balance.c board.c board_about.c board_answers.c board_commands.c board_keys.c body_files.c
          budget.c catalog.c check.c checkpoints.c converge.c courier.c echoes.c ending.c
          extrapolate.c folder.c folder_contents.c gather.c in_memory.c inputs.c json.c lead.c
          limits.c opening.c record.c render.c replay.c report.c report_additions.c report_capture.c
          report_charts.c report_checks.c report_kymograph.c report_page.c report_pictures.c
          report_profiles.c report_rosters.c report_saving.c report_scale.c report_spheres.c
          report_still.c report_style.c restart.c resume.c run.c saving.c setup.c sim.c sim_about.c
          snapshot.c snapshot_plan.c sphere_files.c sphere_list.c steer.c still.c summary.c
          tela_examples.c viewing.c watch.c watch_session.c words.c
  USES tela_view)
target_link_libraries(tela_run PRIVATE Threads::Threads)
set_source_files_properties(catalog.c PROPERTIES COMPILE_DEFINITIONS TELA_VERSION="${PROJECT_VERSION}")
