package dev.drover.store;

import com.google.common.base.Throwables;
import dev.drover.control.ports.StoreException;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.exception.FlywayValidateException;

/** Brings a database's tables up to this version. One that a newer version wrote is refused untouched. */
final class Migrations {
    private Migrations() {}

    static void apply(javax.sql.DataSource source, String dialect, String name) {
        try {
            Flyway.configure()
                    .dataSource(source)
                    .locations("classpath:dev/drover/store/" + dialect)
                    // By default Flyway would pass over migrations from a newer release.
                    .ignoreMigrationPatterns(new String[0])
                    .load()
                    .migrate();
        } catch (FlywayValidateException e) {
            throw new StoreException("The database " + name + " was written by a newer Drover. Use that version.", e);
        } catch (FlywayException e) {
            throw new StoreException(
                    "The database " + name + " cannot be opened: "
                            + Throwables.getRootCause(e).getMessage(),
                    e);
        }
    }
}
