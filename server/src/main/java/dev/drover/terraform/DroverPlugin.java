package dev.drover.terraform;

import static java.util.stream.Collectors.toMap;

import dev.drover.hcl.Block;
import dev.drover.hcl.HclResources;
import dev.drover.hcl.Member;
import dev.drover.hcl.Value;
import dev.drover.hcl.ValueType;
import dev.drover.terraform.data.Source;
import dev.drover.terraform.protocol.Plugin;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The provider, for one launch. */
public final class DroverPlugin implements Plugin {
    private static final Block SETTINGS =
            new Block(Stream.of("endpoint", "token", "ca_file", "project", "region", "zone")
                    .map(name -> Member.local(name, Member.Mode.OPTIONAL, ValueType.Primitive.STRING))
                    .toList());

    private final Session session;
    private final Map<String, ResourceType> resources = new TreeMap<>();

    /** @param environment Terraform's, not the host's */
    public DroverPlugin(Map<String, String> environment) {
        session = new Session(environment);
        HclResources.ALL.forEach(type -> resources.put(type.typeName(), new ManagedResource<>(type, session)));
    }

    @Override
    public Block settingsSchema() {
        return SETTINGS;
    }

    @Override
    public Map<String, ResourceType> resources() {
        return resources;
    }

    @Override
    public Map<String, DataSource> dataSources() {
        return Source.ALL.stream().collect(toMap(Source::typeName, source -> new ReadOnlyResource(source, session)));
    }

    @Override
    public Map<String, PureFunction> functions() {
        return Map.of("next_starts", new NextStarts());
    }

    @Override
    public void configure(Value settings) {
        session.configure(settings);
    }

    @Override
    public void interrupt() {
        session.interrupt();
    }

    @Override
    public void close() {
        session.close();
    }
}
