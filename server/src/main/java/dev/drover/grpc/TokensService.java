package dev.drover.grpc;

import com.google.protobuf.Empty;
import dev.drover.control.ControlPlane;
import dev.drover.control.access.Caller;
import dev.drover.v1.ApiToken;
import dev.drover.v1.ConsoleLink;
import dev.drover.v1.GetRequest;
import dev.drover.v1.IssuedToken;
import dev.drover.v1.ListTokensResponse;
import dev.drover.v1.TokensGrpc;
import io.grpc.stub.StreamObserver;
import java.util.List;

final class TokensService extends TokensGrpc.TokensImplBase {
    private final ControlPlane plane;
    private final String url;

    TokensService(ControlPlane plane, String url) {
        this.plane = plane;
        this.url = url;
    }

    @Override
    public void create(ApiToken request, StreamObserver<IssuedToken> reply) {
        Replies.send(reply, () -> plane.tokens.create(request));
    }

    @Override
    public void list(Empty request, StreamObserver<ListTokensResponse> reply) {
        Replies.send(
                reply,
                plane.tokens::list,
                (List<ApiToken> tokens) ->
                        ListTokensResponse.newBuilder().addAllItems(tokens).build());
    }

    @Override
    public void revoke(GetRequest request, StreamObserver<Empty> reply) {
        Replies.send(reply, () -> plane.tokens.revoke(request.getPath()));
    }

    @Override
    public void signIn(Empty request, StreamObserver<ConsoleLink> reply) {
        Replies.send(
                reply,
                () -> plane.loop.read(() -> ConsoleLink.newBuilder()
                        .setUrl(url + "/console?ticket=" + plane.sessions.ticket(Caller.current()))
                        .build()));
    }
}
