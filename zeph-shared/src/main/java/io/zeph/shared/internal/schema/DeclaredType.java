package io.zeph.shared.internal.schema;

import io.zeph.shared.internal.yaml.YamlValue;
import java.util.List;

/** A type as in {@code type: [enum, optional]}, or with the key {@code optional} beside it. */
record DeclaredType<T extends Enum<T>>(T type, boolean optional) {
  static <T extends Enum<T>> DeclaredType<T> of(YamlValue declaration, Class<T> types) {
    YamlValue value = declaration.get("type");
    List<YamlValue> named =
        value.items().stream().filter(item -> !item.text().equalsIgnoreCase("optional")).toList();
    if (named.size() != 1) {
      throw value.error("write one type, alone or as in [integer, optional]");
    }
    boolean marked = value.items().size() > 1;
    boolean optional = declaration.find("optional").map(YamlValue::bool).orElse(marked);
    if (marked && !optional) {
      throw declaration.get("optional").error("the type says that this attribute is optional");
    }
    return new DeclaredType<>(named.get(0).constant("type", types), optional);
  }
}
