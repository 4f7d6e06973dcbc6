package io.zeph.tests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;

/** In one class, each call of one method gives a fixed result, or is left out if it has none. */
final class PlantedBug extends RoleLoader {
  private final String caller;
  private final String callee;
  private final Object result;
  private boolean planted;

  /**
   * @param caller a class, by the end of its name
   * @param callee a method, as {@code Class.method}
   * @param result a Boolean, a number, an empty Optional or List, or null
   */
  PlantedBug(String caller, String callee, Object result) {

    this.caller = "." + caller;
    this.callee = "/" + callee;
    this.result = result;
  }

  /** The first of the seeds with some fault that breaks an invariant. */
  OptionalLong firstBreaking(LongStream seeds, Fault fault, Invariant invariant) {
    try (SeedRunner runner = newRunner()) {
      OptionalLong found =
          seeds
              .filter(seed -> runner.has(seed, fault.name()))
              .filter(
                  seed ->
                      runner
                          .run(seed, new HashMap<>(), null)
                          .filter(failure -> failure.getMessage().startsWith(invariant + ":"))
                          .isPresent())
              .findFirst();
      assertThat(planted).as("%s calls %s", caller, callee).isTrue();
      return found;
    }
  }

  @Override
  MethodVisitor patch(String className, MethodVisitor next) {
    return className.endsWith(caller) ? new FixedResult(next) : next;
  }

  /** Lets a call with a result happen, and swaps that. */
  private final class FixedResult extends MethodVisitor {
    FixedResult(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String type, boolean isInterface) {
      boolean matches = (owner + "." + name).endsWith(callee);
      planted |= matches;
      if (matches && Type.getReturnType(type).getSize() == 0) {
        dropArguments(opcode, type);
        return;
      }
      super.visitMethodInsn(opcode, owner, name, type, isInterface);
      if (matches) {
        visitInsn(Type.getReturnType(type).getSize() == 2 ? Opcodes.POP2 : Opcodes.POP);
        if (result == null) {
          visitInsn(Opcodes.ACONST_NULL);
        } else if (result instanceof Optional) {
          super.visitMethodInsn(
              Opcodes.INVOKESTATIC, "java/util/Optional", "empty", "()Ljava/util/Optional;", false);
        } else if (result instanceof List) {
          super.visitMethodInsn(
              Opcodes.INVOKESTATIC, "java/util/List", "of", "()Ljava/util/List;", true);
        } else {
          visitLdcInsn(result);
        }
      }
    }

    private void dropArguments(int opcode, String type) {
      Type[] arguments = Type.getArgumentTypes(type);
      for (int at = arguments.length - 1; at >= 0; at--) {
        visitInsn(arguments[at].getSize() == 2 ? Opcodes.POP2 : Opcodes.POP);
      }
      if (opcode != Opcodes.INVOKESTATIC) {
        visitInsn(Opcodes.POP);
      }
    }
  }
}
