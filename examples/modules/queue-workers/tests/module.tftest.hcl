# Needs a running emulator.

variables {
  name         = "under-test"
  region       = "us-central1"
  command      = ["sleep", "600"]
  max_replicas = 9
}

run "no_worker_starts_until_the_queue_is_reported" {
  assert {
    condition     = output.recommended_size == 0 && contains(output.warnings, "MISSING_CUSTOM_METRIC_DATA_POINTS")
    error_message = "The group should be empty, and say that it has no data."
  }
}
