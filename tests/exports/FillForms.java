import java.io.File;
import java.nio.file.*;
import java.time.*;
import java.util.*;
import org.javarosa.core.model.Constants;
import org.javarosa.core.model.data.DateData;
import org.javarosa.core.model.data.IAnswerData;
import org.javarosa.test.Scenario;
import org.opendatakit.validate.FormValidator;

/**
 * Checks each form with ODK Validate, and fills it in with JavaRosa. FORM.xml.in has the questions' names on its
 * first line, and an animal on each other. FORM.xml.out gets the record and the notes on screen for each.
 */
public class FillForms {
    public static void main(String[] forms) throws Exception {
        for (String form : forms) {
            FormValidator validator = new FormValidator();
            validator.validate(form);
            var failed = FormValidator.class.getDeclaredField("inError");
            failed.setAccessible(true);
            if (failed.getBoolean(validator)) System.exit(1);
            List<String> lines = Files.readAllLines(Path.of(form + ".in")), records = new ArrayList<>();
            String[] names = lines.get(0).split("\t");
            Scenario scenario = Scenario.init(new File(form));
            for (String line : lines.subList(1, lines.size())) {
                scenario.newInstance();
                String[] values = line.split("\t", -1);
                List<String> refused = new ArrayList<>();
                for (int i = 0; i < names.length; i++) {
                    if (values[i].isEmpty()) continue;
                    var result = answer(scenario, "/data/" + names[i], values[i]);
                    if (result == Scenario.AnswerResult.CONSTRAINT_VIOLATED) refused.add(names[i]);
                }
                records.add(read(scenario) + "\trefused=" + String.join(" ", refused));
            }
            Files.write(Path.of(form + ".out"), records);
        }
    }

    static Scenario.AnswerResult answer(Scenario scenario, String path, String value) {
        int type = scenario.getAnswerNode(path).getDataType();
        if (type == Constants.DATATYPE_DECIMAL) return scenario.answer(path, Double.parseDouble(value));
        if (type == Constants.DATATYPE_DATE) {
            // Scenario would enter midnight in UTC. A phone enters its own.
            var day = new DateData(Date.from(LocalDate.parse(value).atStartOfDay(ZoneId.systemDefault()).toInstant()));
            int code = scenario.getFormEntryController().answerQuestion(scenario.indexOf(path), day, true);
            return Scenario.AnswerResult.from(code);
        }
        if (type == Constants.DATATYPE_MULTIPLE_ITEMS) return scenario.answer(path, value.split(" "));
        return scenario.answer(path, value);
    }

    static String read(Scenario scenario) {
        List<String> cells = new ArrayList<>();
        var root = scenario.getFormDef().getMainInstance().getRoot();
        for (int i = 0; i < root.getNumChildren(); i++) {
            IAnswerData value = root.getChildAt(i).getValue();
            cells.add(root.getChildAt(i).getName() + "=" + (value == null ? "" : value.getDisplayText()));
        }
        StringBuilder screen = new StringBuilder("screen=");
        scenario.jumpToBeginningOfForm();
        for (scenario.next(); !scenario.atTheEndOfForm(); scenario.next()) {
            screen.append(scenario.getFormEntryPromptAtIndex().getLongText().replace('\n', ' ')).append(' ');
        }
        return String.join("\t", cells) + "\t" + screen;
    }
}
