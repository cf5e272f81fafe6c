# Needs a running emulator.

variables {
  name        = "under-test"
  region      = "us-central1"
  command     = ["sleep", "600"]
  size        = 5
  single_zone = true
}

run "the_pool_keeps_to_one_zone" {
  assert {
    condition     = [for names in output.instances_by_zone : length(names)] == [5]
    error_message = "All five instances should be in one zone."
  }
}
