package io.zeph.tests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;

/**
 * Loads the roles and the simulation anew, with one bug: in one class, each call of one method
 * gives a fixed result. The product needs no hook for it.
 */
final class PlantedBug extends ClassLoader {
  /** The cryptography stays with the parent, since a native library binds to one loader. */
  private static final Pattern RELOADED =
      Pattern.compile("io\\.zeph\\.(controller|party|producer|reader|server|tests)\\..*");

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
    super(PlantedBug.class.getClassLoader());
    this.caller = "." + caller;
    this.callee = "/" + callee;
    this.result = result;
  }

  /** As {@link Seeds#firstBreaking}. Names cross the border, since the loaders share no enum. */
  OptionalLong firstBreaking(long[] seeds, Fault fault, Invariant invariant)
      throws ReflectiveOperationException {
    Object seed =
        loadClass(Seeds.class.getName())
            .getMethod("firstBreaking", long[].class, String.class, String.class)
            .invoke(null, seeds, fault.name(), invariant.name());
    assertThat(planted).as("%s calls %s", caller, callee).isTrue();
    return (OptionalLong) seed;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!RELOADED.matcher(name).matches()) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> known = findLoadedClass(name);
      return known != null ? known : findClass(name);
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (in == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] code = name.endsWith(caller) ? patch(in.readAllBytes()) : in.readAllBytes();
      return defineClass(name, code, 0, code.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  private byte[] patch(byte[] code) {
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(code)
        .accept(
            new ClassVisitor(Opcodes.ASM9, writer) {
              @Override
              public MethodVisitor visitMethod(
                  int access, String name, String type, String signature, String[] exceptions) {
                return new FixedResult(
                    super.visitMethod(access, name, type, signature, exceptions));
              }
            },
            0);
    return writer.toByteArray();
  }

  /** Lets the call happen, and swaps what it returns. */
  private final class FixedResult extends MethodVisitor {
    FixedResult(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String type, boolean isInterface) {
      super.visitMethodInsn(opcode, owner, name, type, isInterface);
      if ((owner + "." + name).endsWith(callee)) {
        planted = true;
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
  }
}
