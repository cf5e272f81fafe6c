package dev.drover.grpc;

import com.google.protobuf.Message;
import dev.drover.control.access.Caller;
import dev.drover.resources.Fields;
import dev.drover.resources.Kind;
import dev.drover.resources.Kinds;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import dev.drover.v1.AccessRole;
import io.grpc.MethodDescriptor;

/** What each method asks of its caller. A method that is not named here is refused. */
final class Permissions {
    private Permissions() {}

    /** Returns the caller, with what the audit record should say of the call. */
    static Caller check(Caller caller, MethodDescriptor<?, ?> method, Message request) {
        String name = method.getFullMethodName().replace("drover.v1.", "");
        switch (name) {
            case "Servers/Describe",
                    "Tokens/SignIn",
                    "Emulator/GetClock",
                    "grpc.health.v1.Health/Check",
                    "grpc.health.v1.Health/Watch",
                    "grpc.reflection.v1.ServerReflection/ServerReflectionInfo" -> caller.requireAnyRole();
            case "ManagedInstances/List",
                    "ManagedInstances/ListErrors",
                    "ManagedInstances/ListDecisions",
                    "ManagedInstances/ReadLog",
                    "ManagedInstances/WaitUntilStable",
                    "ManagedInstances/WaitUntilUpdated",
                    "Scaling/Explain",
                    "Changes/Watch" -> caller.require(AccessRole.VIEWER, path(request));
            case "Scaling/WriteMetric" -> caller.requireToChange(path(request));
            case "ManagedInstances/Resize",
                    "ManagedInstances/Act",
                    "ManagedInstances/StopUnknown",
                    "Emulator/SetLoad" -> {
                return changing(caller, name, path(request));
            }
            case "Emulator/MoveClock", "Emulator/SetZone" -> {
                return changing(caller, name, "");
            }
            case "ZoneControls/Drain", "ZoneControls/Undrain", "ZoneControls/Forget", "ZoneControls/Allow" -> {
                caller.require(AccessRole.ADMIN, "");
                return caller.doing(name, path(request));
            }
            // These name the instances of every project.
            case "ZoneControls/GetDrainProgress", "Servers/ListFaults" -> caller.require(AccessRole.ADMIN, "");
            case "Audit/List" -> caller.require(AccessRole.ADMIN, Fields.text(request, "parent"));
            // The use case looks at the token's own projects.
            case "Tokens/Create", "Tokens/List", "Tokens/Revoke" -> {
                if (!caller.roles().containsValue(AccessRole.ADMIN)) {
                    throw new Refusal(
                            Refusal.Code.FORBIDDEN,
                            "The token '" + caller.name()
                                    + "' needs the role admin in a project to manage its tokens. Ask an admin.");
                }
                return caller.doing(name, "");
            }
            default -> {
                return checkStandard(caller, name, request);
            }
        }
        return caller;
    }

    private static Caller checkStandard(Caller caller, String name, Message request) {
        String method = GrpcApi.isCatalog(name) ? Paths.name(name) : "";
        switch (method) {
            case "Get" -> caller.require(AccessRole.VIEWER, path(request));
            case "List" -> {
                String parent = Fields.text(request, "parent");
                caller.require(AccessRole.VIEWER, parent.isEmpty() ? Paths.zone("") : parent);
            }
            case "Delete" -> {
                return changing(caller, name, path(request));
            }
            case "Create", "Update" -> {
                Message resource = (Message) Fields.get(request, "resource");
                return changing(caller, name, target(Kinds.of(resource), resource, method));
            }
            default -> throw new Refusal(Refusal.Code.FORBIDDEN, "No role allows " + name + ".");
        }
        return caller;
    }

    private static <T extends Message> String target(Kind<T> kind, Message resource, String method) {
        return method.equals("Update")
                ? kind.pathToUpdate(kind.cast(resource))
                : kind.path(kind.normalize(kind.cast(resource)));
    }

    private static Caller changing(Caller caller, String name, String path) {
        caller.requireToChange(path);
        return caller.doing(name, path);
    }

    private static String path(Message request) {
        return Fields.text(request, "path");
    }
}
