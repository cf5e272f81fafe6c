package dev.drover.resources;

import dev.drover.v1.PerInstanceConfig;

final class InstanceConfigRules implements Kind.Rules<PerInstanceConfig> {
    @Override
    public void check(PerInstanceConfig config, Problems problems) {
        References.checkBeside(config, "instance_group_manager", problems);
        UpdateChecks.checkLevels(
                config.getMinimalAction(), config.getMostDisruptiveAllowedAction(), FieldPath.ROOT, problems);
    }
}
