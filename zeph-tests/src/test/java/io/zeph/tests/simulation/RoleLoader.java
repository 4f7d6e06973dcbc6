package io.zeph.tests.simulation;

import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;

/**
 * Loads the roles and the simulation anew, with their slowest calls sent through {@link Memo}. The
 * product needs no hook for it.
 */
class RoleLoader extends ClassLoader {
  /** The cryptography stays with the parent, since a native library binds to one loader. */
  private static final Pattern RELOADED =
      Pattern.compile("io\\.zeph\\.(?!crypto\\.|.*\\.SeedRunner$).*");

  private static final Pattern REMEMBERED =
      Pattern.compile(".*/(PrivateKeys|PublicKeys|Trust|DeviceKey|SchemaParser|Binder|Ledger)");

  private static final Set<String> MEMO_METHODS =
      Stream.of(Memo.class.getDeclaredMethods())
          .map(method -> method.getName() + Type.getMethodDescriptor(method))
          .collect(Collectors.toSet());

  RoleLoader() {
    super(RoleLoader.class.getClassLoader());
  }

  final SeedRunner newRunner() {
    try {
      return (SeedRunner) loadClass(CastRunner.class.getName()).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Lets a subclass change the methods of a class further. */
  MethodVisitor patch(String className, MethodVisitor next) {
    return next;
  }

  @Override
  protected final Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!RELOADED.matcher(name).matches()) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> known = findLoadedClass(name);
      return known != null ? known : findClass(name);
    }
  }

  @Override
  protected final Class<?> findClass(String name) throws ClassNotFoundException {
    try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (in == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] code = in.readAllBytes();
      code = name.equals(Memo.class.getName()) ? code : rewrite(name, code);
      return defineClass(name, code, 0, code.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  private byte[] rewrite(String className, byte[] code) {
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(code)
        .accept(
            new ClassVisitor(Opcodes.ASM9, writer) {
              @Override
              public MethodVisitor visitMethod(
                  int access, String name, String type, String signature, String[] exceptions) {
                return patch(
                    className,
                    new ThroughMemo(super.visitMethod(access, name, type, signature, exceptions)));
              }
            },
            0);
    return writer.toByteArray();
  }

  private static final class ThroughMemo extends MethodVisitor {
    ThroughMemo(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String type, boolean isInterface) {
      String asStatic =
          opcode == Opcodes.INVOKESTATIC ? type : "(L" + owner + ";" + type.substring(1);
      if (MEMO_METHODS.contains(name + asStatic) && REMEMBERED.matcher(owner).matches()) {
        super.visitMethodInsn(
            Opcodes.INVOKESTATIC, Type.getInternalName(Memo.class), name, asStatic, false);
      } else {
        super.visitMethodInsn(opcode, owner, name, type, isInterface);
      }
    }
  }
}
