package dev.drover.client;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Empty;
import com.google.protobuf.FieldMask;
import com.google.protobuf.Message;
import dev.drover.v1.DeleteRequest;
import dev.drover.v1.GetRequest;
import dev.drover.v1.ListRequest;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The standard methods of any kind of resource. Its service is the one beside it in its proto file. */
public final class Resources<T extends Message> {
    private static final int PAGE_SIZE = 5000;

    private final Channel channel;
    private final T prototype;
    private final com.google.protobuf.Descriptors.ServiceDescriptor service;

    Resources(Channel channel, T prototype) {
        this.channel = channel;
        this.prototype = prototype;
        service = prototype.getDescriptorForType().getFile().getServices().getFirst();
    }

    public Optional<T> find(String path) {
        try {
            return Optional.of(get(path));
        } catch (StatusRuntimeException e) {
            if (e.getStatus().getCode() == Status.Code.NOT_FOUND) {
                return Optional.empty();
            }
            throw e;
        }
    }

    public T get(String path) {
        return call("Get", GetRequest.newBuilder().setPath(path).build(), prototype);
    }

    /** Every page. An empty name matches all. */
    @SuppressWarnings("unchecked") // A list's items are of its resource's type.
    public List<T> list(String parent, String name) {
        Descriptor reply = service.findMethodByName("List").getOutputType();
        ListRequest.Builder request =
                ListRequest.newBuilder().setParent(parent).setName(name).setPageSize(PAGE_SIZE);
        List<T> all = new ArrayList<>();
        do {
            Message page = call("List", request.build(), generated(reply));
            all.addAll((List<T>) page.getField(reply.findFieldByName("items")));
            request.setPageToken((String) page.getField(reply.findFieldByName("next_page_token")));
        } while (!request.getPageToken().isEmpty());
        return all;
    }

    /** Its generated class reads a long list several times faster than a dynamic message would. */
    private Message generated(Descriptor type) {
        return com.google.protobuf.Internal.getDefaultInstance(requireNonNull(Class.forName(
                        prototype.getClass().getModule(), prototype.getClass().getPackageName() + "." + type.getName()))
                .asSubclass(Message.class));
    }

    @CanIgnoreReturnValue
    public T create(T resource) {
        return create(resource, "");
    }

    /** @param requestId makes it safe to repeat */
    public T create(T resource, String requestId) {
        return call("Create", request("Create", resource, "request_id", requestId), prototype);
    }

    /** Replaces the whole resource. */
    @CanIgnoreReturnValue
    public T update(T resource) {
        return update(resource, FieldMask.getDefaultInstance());
    }

    public T update(T resource, FieldMask mask) {
        return call("Update", request("Update", resource, "update_mask", mask), prototype);
    }

    /** Succeeds if it is already gone. */
    public void delete(String path) {
        awaitDeletion(path, "");
    }

    /** Deletes, or joins a deletion that has begun. The etag keeps this from touching a successor of the same name. */
    public void awaitDeletion(String path, String etag) {
        call(
                "Delete",
                DeleteRequest.newBuilder()
                        .setPath(path)
                        .setEtag(etag)
                        .setAllowMissing(true)
                        .build(),
                Empty.getDefaultInstance());
    }

    private Message request(String method, T resource, String field, Object value) {
        Descriptor type = service.findMethodByName(method).getInputType();
        return DynamicMessage.newBuilder(type)
                .setField(type.findFieldByName("resource"), resource)
                .setField(type.findFieldByName(field), value)
                .build();
    }

    @CanIgnoreReturnValue
    private <R extends Message> R call(String method, Message request, R reply) {
        MethodDescriptor<Message, R> descriptor = MethodDescriptor.newBuilder(
                        ProtoUtils.marshaller(request.getDefaultInstanceForType()), ProtoUtils.marshaller(reply))
                .setType(MethodDescriptor.MethodType.UNARY)
                .setFullMethodName(MethodDescriptor.generateFullMethodName(service.getFullName(), method))
                .build();
        return ClientCalls.blockingUnaryCall(channel, descriptor, CallOptions.DEFAULT, request);
    }
}
