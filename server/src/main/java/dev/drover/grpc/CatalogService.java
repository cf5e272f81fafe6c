package dev.drover.grpc;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.FieldMask;
import com.google.protobuf.Message;
import dev.drover.control.catalog.Catalog;
import dev.drover.control.catalog.Page;
import dev.drover.resources.Fields;
import dev.drover.v1.DeleteRequest;
import dev.drover.v1.GetRequest;
import dev.drover.v1.ListRequest;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServiceDescriptor;
import io.grpc.stub.ServerCalls;

/** Serves the standard methods of any kind of resource, whose messages all have the same fields. */
final class CatalogService<T extends Message> {
    private final Catalog<T> catalog;

    CatalogService(Catalog<T> catalog) {
        this.catalog = catalog;
    }

    ServerServiceDefinition bind(ServiceDescriptor service) {
        ServerServiceDefinition.Builder bound = ServerServiceDefinition.builder(service);
        for (MethodDescriptor<?, ?> untyped : service.getMethods()) {
            @SuppressWarnings("unchecked") // Every request and reply is a message.
            MethodDescriptor<Message, Message> method = (MethodDescriptor<Message, Message>) untyped;
            bound.addMethod(method, ServerCalls.asyncUnaryCall(handler(method)));
        }
        return bound.build();
    }

    private ServerCalls.UnaryMethod<Message, Message> handler(MethodDescriptor<Message, Message> method) {
        return switch (requireNonNull(method.getBareMethodName())) {
            case "Get" -> (request, reply) -> Replies.send(reply, () -> catalog.get(((GetRequest) request).getPath()));
            case "List" ->
                (request, reply) -> Replies.send(
                        reply, () -> catalog.list((ListRequest) request), (Page<T> page) -> listReply(method, page));
            case "Create" ->
                (request, reply) -> Replies.send(
                        reply, () -> catalog.create(resource(request), Fields.text(request, "request_id")));
            case "Update" ->
                (request, reply) -> Replies.send(
                        reply, () -> catalog.update(resource(request), (FieldMask) Fields.get(request, "update_mask")));
            case "Delete" -> (request, reply) -> Replies.send(reply, () -> catalog.delete((DeleteRequest) request));
            default -> throw new IllegalArgumentException(method.getFullMethodName());
        };
    }

    private T resource(Message request) {
        return catalog.kind().cast((Message) Fields.get(request, "resource"));
    }

    private Message listReply(MethodDescriptor<Message, Message> method, Page<T> page) {
        Message prototype = requireNonNull(
                ((MethodDescriptor.PrototypeMarshaller<Message>) method.getResponseMarshaller()).getMessagePrototype());
        return Fields.set(
                        Fields.set(prototype.newBuilderForType(), "items", page.items()),
                        "next_page_token",
                        page.nextToken())
                .build();
    }
}
