# Needs a running emulator.

variables {
  name         = "under-test"
  region       = "us-central1"
  command      = ["sleep", "600"]
  max_replicas = 9
  time_zone    = "Europe/Oslo"
  schedules = {
    always = { schedule = "0 * * * *", hours = 1, replicas = 4 }
    yearly = { schedule = "0 0 1 1 *", hours = 0.5, replicas = 2 }
  }
}

run "an_open_window_sets_the_size" {
  assert {
    condition     = output.recommended_size == 4
    error_message = "The largest active schedule should win."
  }

  assert {
    condition     = endswith(output.next_starts["yearly"][0], "-12-31T23:00:00Z")
    error_message = "The year should begin at midnight in Oslo."
  }
}

run "a_new_command_replaces_the_template_while_it_is_in_use" {
  variables {
    command    = ["sleep", "900"]
    cpu_target = 0.5
  }

  assert {
    condition     = output.group == run.an_open_window_sets_the_size.group && output.recommended_size == 4
    error_message = "The group should be left as it was."
  }
}
