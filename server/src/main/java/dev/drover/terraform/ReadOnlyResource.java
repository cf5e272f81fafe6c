package dev.drover.terraform;

import com.google.protobuf.ByteString;
import dev.drover.client.ClientException;
import dev.drover.client.Connection;
import dev.drover.hcl.Block;
import dev.drover.hcl.Missing;
import dev.drover.hcl.Value;
import dev.drover.resources.Paths;
import dev.drover.terraform.data.Source;
import dev.drover.terraform.protocol.Plugin;
import io.grpc.StatusRuntimeException;
import java.util.List;
import java.util.function.Function;

/** Serves any data source to Terraform. */
final class ReadOnlyResource implements Plugin.DataSource {
    private final Source source;
    private final Session session;

    ReadOnlyResource(Source source, Session session) {
        this.source = source;
        this.session = session;
    }

    @Override
    public Block schema() {
        return Source.Attribute.block(source.attributes());
    }

    @Override
    public Plugin.Outcome read(Value config) {
        Source.Reader reader = new Source.Reader() {
            @Override
            public String location(String part) {
                return Paths.name(
                        (config.get(part).isNull() ? session.location(part) : config.get(part)).textOrEmpty());
            }

            @Override
            public <T> T call(Function<Connection, T> work) {
                return session.call(Session.READ_TIMEOUT, work);
            }
        };
        try {
            Value found = schema().type().conform(Value.of(source.read(config, reader)));
            return Plugin.Outcome.of(
                    schema().build(member -> (config.get(member.name()).isNull() ? found : config).get(member.name())),
                    ByteString.EMPTY);
        } catch (ClientException e) {
            return new Plugin.Outcome(Missing.NULL, ByteString.EMPTY, List.of(Failures.explain(e)));
        } catch (StatusRuntimeException e) {
            return new Plugin.Outcome(Missing.NULL, ByteString.EMPTY, List.of(Failures.explain(e)));
        }
    }
}
