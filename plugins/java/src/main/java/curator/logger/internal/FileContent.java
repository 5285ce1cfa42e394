package curator.logger.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The SHA-256 digest and the size of a file or a folder. */
public record FileContent(String digest, long size) {
  /** A file's path, and the metadata that changes whenever the file does. */
  private record Stamp(Path path, Object inode, long size, FileTime modified, Instant changed) {}

  // A second write within one tick of a file system's clock can leave the stamp as it was.
  private static final Duration TICK = Duration.ofMillis(20);
  private static final Duration COARSE_TICK = Duration.ofSeconds(2);
  private static final int MOST_CACHED = 10_000;
  private static final Map<Stamp, FileContent> CACHE = new ConcurrentHashMap<>();

  /** Returns the content as it is now. */
  public static FileContent of(Path path) throws IOException {
    return Files.isDirectory(path) ? ofFolder(path.toRealPath()) : ofFile(path);
  }

  /** Returns an absolute path as text. */
  public static String nameOf(Path path) {
    String name = path.toString();
    if (File.separatorChar != '/' || name.chars().allMatch(each -> each <= '~')) {
      return name;
    }
    // With no UTF-8 locale, as in many containers, only the URI keeps a name's own bytes.
    return path.toUri().getPath().replaceFirst("/$", "");
  }

  /** Returns why a file could not be read, in the operating system's words. */
  public static String reason(IOException problem) {
    if (problem instanceof NoSuchFileException) {
      return "No such file or directory";
    } else if (problem instanceof AccessDeniedException) {
      return "Permission denied";
    }
    String reason = problem instanceof FileSystemException e ? e.getReason() : problem.getMessage();
    return Objects.requireNonNullElse(reason, problem.getClass().getSimpleName());
  }

  static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException("every JVM has SHA-256", impossible);
    }
  }

  /** Hashes the names and contents of all the files under a folder. */
  private static FileContent ofFolder(Path folder) throws IOException {
    Map<byte[], Path> files = new TreeMap<>(Arrays::compareUnsigned);
    int start = nameOf(folder).length() + 1;
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        String name = nameOf(file).substring(start).replace(File.separatorChar, '/');
        files.put(name.getBytes(UTF_8), file);
      }
    }
    MessageDigest listing = sha256();
    long size = 0;
    for (Map.Entry<byte[], Path> file : files.entrySet()) {
      FileContent content = ofFile(file.getValue());
      listing.update(file.getKey());
      listing.update(("\0" + content.digest() + "\n").getBytes(UTF_8));
      size += content.size();
    }
    return new FileContent(HexFormat.of().formatHex(listing.digest()), size);
  }

  /** Hashes a file, and uses the cache only if a later write is sure to change its stamp. */
  private static FileContent ofFile(Path path) throws IOException {
    BasicFileAttributes status = Files.readAttributes(path, BasicFileAttributes.class);
    // Reading a pipe or a device would block, or take the application's data.
    if (!status.isRegularFile()) {
      throw new IOException("Not a regular file");
    }
    // Files in /proc report no size, and change without a new stamp.
    if (status.size() == 0
        || !path.getFileSystem().supportedFileAttributeViews().contains("unix")) {
      return read(path);
    }
    Instant changed = ((FileTime) Files.getAttribute(path, "unix:ctime")).toInstant();
    if (changed.plus(changed.getNano() == 0 ? COARSE_TICK : TICK).isAfter(Instant.now())) {
      return read(path);
    }
    var stamp =
        new Stamp(path, status.fileKey(), status.size(), status.lastModifiedTime(), changed);
    FileContent content = CACHE.get(stamp);
    if (content == null) {
      content = read(path);
      if (CACHE.size() >= MOST_CACHED) {
        CACHE.clear();
      }
      CACHE.put(stamp, content);
    }
    return content;
  }

  private static FileContent read(Path path) throws IOException {
    MessageDigest digest = sha256();
    try (InputStream file = Files.newInputStream(path)) {
      long size = file.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
      return new FileContent(HexFormat.of().formatHex(digest.digest()), size);
    }
  }
}
