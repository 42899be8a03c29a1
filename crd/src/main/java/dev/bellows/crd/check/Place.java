package dev.bellows.crd.check;

import java.util.ArrayList;
import java.util.List;

/** A field of the manifest. All places that descend from one root share its problems and warnings. */
record Place(String path, List<Problem> problems, List<Problem> warnings) {
    static Place root() {
        return new Place("spec", new ArrayList<>(), new ArrayList<>());
    }

    Place at(String field) {
        return new Place(path + "." + field, problems, warnings);
    }

    Place at(int index) {
        return new Place(path + "[" + index + "]", problems, warnings);
    }

    void refuse(String message) {
        problems.add(new Problem(path, message));
    }

    void refuseIf(boolean wrong, String message) {
        if (wrong) {
            refuse(message);
        }
    }

    void warn(String message) {
        warnings.add(new Problem(path, message));
    }

    String required(String value) {
        refuseIf(value.isBlank(), "is required");
        return value;
    }
}
